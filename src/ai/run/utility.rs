//! Scoring options, and choosing among them.

use smallvec::{SmallVec, smallvec};

use super::{Run, Status};
use crate::ai::assets::AiCurveKind;
use crate::ai::memory::{self, Reason};
use crate::ai::program::{Choice, Consideration, Node, NodeIndex, Utility};
use crate::ecs::Entity;

/// The place of an option, and its target.
type Pick = (usize, Entity);
type Scores = SmallVec<[Option<f32>; 8]>;

impl Consideration {
    fn score(&self, input: f32) -> f32 {
        let unit = |value: f32| if value > 0.0 { value.min(1.0) } else { 0.0 };
        let x = unit((input - self.from) / (self.to - self.from));
        unit(match &self.curve {
            Some(AiCurveKind::Linear { slope, offset }) => slope * x + offset,
            Some(AiCurveKind::Power { exponent }) => libm::powf(x, *exponent),
            Some(AiCurveKind::Logistic { steepness, middle }) => {
                1.0 / (1.0 + libm::expf(steepness * (middle - x)))
            }
            Some(AiCurveKind::Points { points }) => {
                let after = points.partition_point(|point| point.x <= x);
                let (a, b) = (points[after.saturating_sub(1)], points[after.min(points.len() - 1)]);
                if b.x > a.x { a.y + (b.y - a.y) * (x - a.x) / (b.x - a.x) } else { a.y }
            }
            _ => x,
        })
    }
}

impl Run<'_> {
    pub(super) fn utility(&mut self, index: NodeIndex, utility: &Utility, mut starts: bool) -> Status {
        let node = self.program.node(index);
        let (option, due, target) = (node.state, node.state + 1, node.state + 2);
        if starts {
            self.words[option] = 0;
        }
        let running = (self.words[option] as usize).checked_sub(1).filter(|&it| it < utility.options.len());
        let mut running = running.map(|place| (place, Entity::from_bits(self.words[target])));
        if running.is_none() || self.now >= self.words[due] {
            let Some(chosen) = self.choose(utility, running) else { return Status::Running };
            self.words[due] = self.next_beat(utility.interval);
            starts = chosen != running;
            if let Some((place, _)) = running.filter(|_| starts) {
                match chosen {
                    Some((better, _)) => {
                        self.abort(node.children[place], Reason::BetterOption, node.children[better])
                    }
                    None => self.abort(node.children[place], Reason::NoOption, index),
                }
                self.leave_option(node, utility);
            }
            running = chosen;
        }
        let Some((place, chosen_target)) = running else { return Status::Failure };
        if starts {
            (self.words[option], self.words[target]) = (place as u64 + 1, chosen_target.to_bits());
            if let Some((_, key, _)) = utility.options[place].targets {
                self.write(key, chosen_target.into());
            }
        }
        match self.run(node.children[place], starts) {
            Status::Running => self.sleep_until(self.words[due]),
            status => {
                self.leave_option(node, utility);
                status
            }
        }
    }

    /// Starts the cooldown of the running option.
    pub(super) fn leave_option(&mut self, node: &Node, utility: &Utility) {
        let place = (std::mem::take(&mut self.words[node.state]) as usize).wrapping_sub(1);
        if let Some(option) = utility.options.get(place) {
            self.words[self.program.kept + option.kept] = self.now + self.ticks(option.cooldown.into());
        }
    }

    /// Scores every option for each of its targets. The outer `None` means that the host has yet to answer.
    fn choose(&mut self, utility: &Utility, running: Option<Pick>) -> Option<Option<Pick>> {
        let mut scored = SmallVec::<[(Pick, f32); 16]>::new();
        let mut is_complete = true;
        for (place, option) in utility.options.iter().enumerate() {
            let kept = self.program.kept + option.kept;
            let is_resting = self.now < self.words[kept];
            let targets = match &option.targets {
                Some((targets, _, most)) => self.nearest(targets, *most),
                None => smallvec![Entity::NULL],
            };
            let mut best: Scores = smallvec![None; 1 + option.considerations.len()];
            for target in targets.into_iter().filter(|&it| !is_resting || running == Some((place, it))) {
                self.candidate = option.targets.as_ref().map(|(_, key, _)| (*key, target));
                let mut scores = self.score(option);
                self.candidate = None;
                if running == Some((place, target)) {
                    scores[0] = scores[0].map(|score| score * (1.0 + utility.momentum));
                }
                is_complete &= scores[0].is_some();
                scored.extend(scores[0].filter(|&score| score > 0.0).map(|score| ((place, target), score)));
                if scores[0] > best[0] {
                    best = scores;
                }
            }
            for (place, score) in best.into_iter().enumerate() {
                memory::set_score(self.words, kept + 1, place, score);
            }
        }
        if !is_complete {
            return None;
        }
        let best = scored.iter().map(|it| it.1).fold(0.0, f32::max);
        scored.retain(|it| it.1 >= best * (1.0 - utility.spread));
        // Drawing again while the running option is among the best would make it dither.
        Some(if scored.iter().any(|it| Some(it.0) == running) {
            running
        } else if utility.spread > 0.0 && scored.len() > 1 {
            Some(scored[self.pick(scored.iter().map(|it| it.1))].0)
        } else {
            scored.first().map(|it| it.0)
        })
    }

    /// The option's score, unless the host has yet to answer, and then those of its considerations.
    fn score(&mut self, option: &Choice) -> Scores {
        let count = option.considerations.len();
        let mut scores: Scores = smallvec![None; 1 + count];
        let mut product = Some(option.weight);
        for (place, consideration) in option.considerations.iter().enumerate() {
            scores[1 + place] = self.measure(&consideration.input).map(|input| consideration.score(input));
            if scores[1 + place] == Some(0.0) {
                product = Some(0.0);
                break;
            }
            // Each score gets back a share of what it lacks, so that more considerations are no handicap.
            let raised = scores[1 + place].map(|it| it + it * (1.0 - it) * (1.0 - 1.0 / count as f32));
            product = product.zip(raised).map(|(product, score)| product * score);
        }
        scores[0] = product;
        scores
    }
}

//! Random trees and changes of keys, against an interpreter that polls its whole tree and counts its timers down.

use crate::support::*;

const KEYS: [&str; 3] = ["a", "b", "c"];
const MODES: [&str; 4] = ["None", "Self", "LowerPriority", "Both"];
const ENDINGS: [Ending; 4] = [Ending::Succeeds, Ending::Fails, Ending::Waits, Ending::RunsUntilEven];
/// As many as the library's rounds.
const POLLS_PER_TICK: usize = 63;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Sequence,
    Selector,
    Parallel(&'static str),
    Condition { key: usize, wanted: bool, mode: usize },
    Invert,
    Loop { times: u32, again: bool },
    Cooldown { ticks: u32, mode: usize },
    TimeLimit(u32),
    Service(u32),
    Wait(u32),
    Set(usize, bool),
    Act(u32, Ending),
}

struct Model {
    kind: Kind,
    children: Vec<Model>,
    is_running: bool,
    /// Whether its parent, a selector, last saw it open.
    was_open: bool,
    laps: u32,
    ticks_left: u32,
    /// An action's answer, and whether that has yet to arrive.
    status: (AiStatus, bool),
}

#[derive(Default)]
struct Board {
    keys: [bool; 3],
    tick: u64,
    phase: u64,
    log: Vec<String>,
}

fn grow(random: &mut RandomStream, depth: u32, is_branch: bool) -> Model {
    let mut below = |bound| random.next_below(bound);
    let (ticks, truth, key) = (1 + below(6), below(2) == 0, below(3) as usize);
    let mode = below(if is_branch { 4 } else { 2 }) as usize;
    let (kind, count) = match if depth == 0 { 12 + below(4) } else { below(14) } {
        0 => (Kind::Sequence, 2 + below(2)),
        1..=2 => (Kind::Selector, 2 + below(3)),
        3 => (Kind::Parallel(["All", "Any", "First"][key]), 2 + below(2)),
        4..=6 => (Kind::Condition { key, wanted: truth, mode }, 1),
        7 => (Kind::Invert, 1),
        8 => (Kind::Loop { times: 2, again: truth }, 1),
        9 => (Kind::Cooldown { ticks, mode: mode & 2 }, 1),
        10 => (Kind::TimeLimit(ticks), 1),
        11 => (Kind::Service(ticks), 2),
        12 if below(2) == 0 => (Kind::Wait(ticks - 1), 0),
        12 => (Kind::Set(key, truth), 0),
        _ => (Kind::Act(below(1000), ENDINGS[below(4) as usize]), 0),
    };
    let children = (0..count).map(|place| {
        let wraps = matches!(kind, Kind::Condition { .. } | Kind::Cooldown { .. } | Kind::Service(_));
        grow(random, depth - 1, kind == Kind::Selector || is_branch && wraps && place == 0)
    });
    let (children, status) = (children.collect(), (AiStatus::Waiting, false));
    Model { kind, children, is_running: false, was_open: false, laps: 0, ticks_left: 0, status }
}

impl Model {
    fn json(&self) -> Value {
        let (child, seconds) = (self.children.first().map(Self::json), |ticks| f64::from(ticks) / 10.0);
        let children = || self.children.iter().map(Self::json).collect::<Vec<_>>();
        match self.kind {
            Kind::Sequence => node("Sequence", children()),
            Kind::Selector => node("Selector", children()),
            Kind::Parallel(rule) => json!({"$type": "Parallel", "Until": rule, "Children": children()}),
            Kind::Condition { key, wanted, mode } => {
                when(format!("{} == {wanted}", KEYS[key]), MODES[mode], child.unwrap())
            }
            Kind::Invert => json!({"$type": "Invert", "Child": child}),
            Kind::Loop { times, again } => {
                json!({"$type": if again { "Repeat" } else { "Retry" }, "Times": times, "Child": child})
            }
            Kind::Cooldown { ticks, mode } => {
                json!({"$type": "Cooldown", "Seconds": seconds(ticks), "Aborts": MODES[mode], "Child": child})
            }
            Kind::TimeLimit(ticks) => {
                json!({"$type": "TimeLimit", "Seconds": seconds(ticks), "Child": child})
            }
            Kind::Service(ticks) => {
                let mut served = child.unwrap();
                let inner = served["Services"].as_array().cloned().unwrap_or_default();
                let own = json!({"Interval": seconds(ticks), "Run": self.children[1].json()});
                served["Services"] = [own].into_iter().chain(inner).collect();
                served
            }
            Kind::Wait(ticks) => wait(seconds(ticks)),
            Kind::Set(key, value) => json!({"$type": "Set", "Key": KEYS[key], "Value": value}),
            Kind::Act(title, ending) => act(&title.to_string(), &format!("{ending:?}")),
        }
    }

    fn each(&mut self, visit: &impl Fn(&mut Self)) {
        visit(self);
        self.children.iter_mut().for_each(|child| child.each(visit));
    }

    /// Whether the gates at its top are open, and whether any aborts lower priorities.
    fn gates(&self, board: &Board) -> (bool, bool) {
        let (is_open, mode) = match self.kind {
            Kind::Condition { key, wanted, mode } => (board.keys[key] == wanted, mode),
            Kind::Cooldown { mode, .. } => (self.ticks_left == 0, mode),
            Kind::Service(_) => (true, 0),
            _ => return (true, false),
        };
        let inner = self.children[0].gates(board);
        (is_open && inner.0, mode >= 2 || inner.1)
    }

    fn awaits_an_answer(&self) -> bool {
        self.is_running && (self.status.1 || self.children.iter().any(Self::awaits_an_answer))
    }

    fn halt(&mut self, board: &mut Board) {
        if std::mem::take(&mut self.is_running) {
            self.children.iter_mut().for_each(|child| child.halt(board));
            match (self.kind, self.status) {
                (Kind::Act(..), (AiStatus::Success | AiStatus::Failure, _)) => {}
                (Kind::Act(title, _), _) => board.log.push(format!("Abort {title}")),
                (Kind::Cooldown { ticks, .. }, _) => self.ticks_left = ticks,
                _ => {}
            }
        }
    }

    /// `None` while it runs.
    fn poll(&mut self, board: &mut Board) -> Option<bool> {
        let starts = !std::mem::replace(&mut self.is_running, true);
        if starts && matches!(self.kind, Kind::Cooldown { .. }) && self.ticks_left > 0 {
            self.is_running = false;
            return Some(false);
        }
        self.step(board, starts).inspect(|_| self.halt(board))
    }

    fn step(&mut self, board: &mut Board, starts: bool) -> Option<bool> {
        let mut first = self.children.iter().position(|child| child.is_running).unwrap_or(0);
        if let (Kind::Wait(ticks) | Kind::TimeLimit(ticks), true) = (self.kind, starts) {
            self.ticks_left = ticks;
        }
        match self.kind {
            Kind::Sequence => {
                for child in &mut self.children[first..] {
                    if !child.poll(board)? {
                        return Some(false);
                    }
                }
                Some(true)
            }
            Kind::Selector => {
                let rises = |child: &mut Self| {
                    let (is_open, aborts) = child.gates(board);
                    !std::mem::replace(&mut child.was_open, is_open) && is_open && aborts
                };
                if let Some(higher) = self.children[..first].iter_mut().position(rises) {
                    self.children[first].halt(board);
                    first = higher;
                }
                for child in &mut self.children[first..] {
                    if child.poll(board)? {
                        return Some(true);
                    }
                    child.was_open = child.gates(board).0;
                }
                Some(false)
            }
            Kind::Parallel(rule) => {
                let mut results =
                    self.children.iter_mut().filter(|it| starts || it.is_running).map(|it| it.poll(board));
                let decisive =
                    results.find(|it| it.is_some_and(|it| rule == "First" || it == (rule == "Any")));
                decisive.unwrap_or(self.children.iter().all(|it| !it.is_running).then_some(rule == "All"))
            }
            Kind::Condition { key, wanted, mode }
                if (starts || mode & 1 == 1) && board.keys[key] != wanted =>
            {
                Some(false)
            }
            Kind::TimeLimit(_) if self.ticks_left == 0 => Some(false),
            Kind::Condition { .. } | Kind::Cooldown { .. } | Kind::TimeLimit(_) => {
                self.children[0].poll(board)
            }
            Kind::Invert => self.children[0].poll(board).map(|succeeded| !succeeded),
            Kind::Loop { times, again } => {
                self.laps = if starts { 0 } else { self.laps };
                while self.laps < times {
                    if self.children[0].poll(board)? != again {
                        return Some(!again);
                    }
                    self.laps += 1;
                }
                Some(again)
            }
            Kind::Service(ticks) => {
                let task = &mut self.children[1];
                let is_busy = task.is_running && task.poll(board).is_none();
                if starts || self.ticks_left == 0 && (board.tick + board.phase).is_multiple_of(ticks.into()) {
                    self.ticks_left = 1;
                    _ = is_busy || task.poll(board).is_none();
                }
                if task.awaits_an_answer() && !self.children[0].is_running {
                    return None;
                }
                self.children[0].poll(board)
            }
            Kind::Wait(_) => (self.ticks_left == 0).then_some(true),
            Kind::Set(key, value) => {
                board.keys[key] = value;
                Some(true)
            }
            Kind::Act(title, ending) => {
                if starts || self.status == (AiStatus::Running, false) && self.ticks_left == 0 {
                    let kind = if starts { AiCallKind::Start } else { AiCallKind::Update };
                    board.log.push(format!("{kind:?} {title}"));
                    (self.status, self.ticks_left) = ((status_of(ending, kind, board.tick), true), 1);
                }
                match self.status {
                    (AiStatus::Success, false) => Some(true),
                    (AiStatus::Failure, false) => Some(false),
                    _ => None,
                }
            }
        }
    }

    fn tick(&mut self, board: &mut Board) -> String {
        board.tick += 1;
        self.each(&|node| node.ticks_left = node.ticks_left.saturating_sub(1));
        let mut has_started = false;
        for _ in 0..POLLS_PER_TICK {
            let is_idle = !self.is_running || self.poll(board).is_some();
            if is_idle && !std::mem::replace(&mut has_started, true) {
                self.poll(board);
            }
            self.each(&|node| node.status.1 = false);
        }
        std::mem::take(&mut board.log).join(", ")
    }
}

#[test]
fn random_trees_do_what_a_polling_interpreter_does() {
    let mut aborts = 0;
    for seed in 0..400 {
        let mut random = RandomStream::new(seed, 0, 0, 0);
        let mut model = grow(&mut random, 4, false);
        let mut scene = Scene::of(model.json());
        let mut board = Board { phase: scene.entity.index().into(), ..Board::default() };
        for tick in 1..=60 {
            for (key, name) in KEYS.into_iter().enumerate() {
                if random.next_below(5) == 0 {
                    board.keys[key] ^= true;
                    scene.set(name, board.keys[key]);
                }
            }
            if random.next_below(20) == 0 {
                let save = scene.world.save().unwrap();
                scene.world.restore(&save).unwrap();
            }
            assert_eq!(scene.tick(), model.tick(&mut board), "seed {seed}, tick {tick}: {}", model.json());
            assert_eq!(
                KEYS.map(|key| scene.key(key)),
                board.keys.map(KeyValue::from),
                "seed {seed}, tick {tick}"
            );
        }
        aborts += scene.world.ai_stats().aborts;
    }
    assert!(aborts > 2000, "the trees were too tame: {aborts} aborts");
}

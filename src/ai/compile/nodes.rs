//! Nodes, and the words that each is given.

use smallvec::SmallVec;

use super::keys::{ANY, Arguments, ENTITY, NUMBER, PLACE, SCALAR, fitting};
use super::questions::all;
use super::{At, Compiler, MAX_DEPTH, MAX_NODES};
use crate::ai::assets::{
    AiCondition, AiConditionKind, AiNode, AiNodeKind as Kind, AiService, AiValue, BehaviourTree, KeyType,
};
use crate::ai::program::{Gate, Node, NodeIndex, Op, Operand, Test, Utility, Walk, WalkKind};
use crate::schema::AssetId;

/// A selector has a bit for each.
const MAX_WATCHED: usize = 48;

/// A node, and the end of the words that it and those under it use.
type Placed = (NodeIndex, usize);

/// What a node is, the nodes directly under it, and the end of all their words.
struct Parts(Op, Vec<Placed>, usize);

impl Compiler<'_, '_> {
    pub(super) fn tree(
        &mut self,
        tree: &BehaviourTree,
        arguments: Option<Arguments<'_>>,
        state: usize,
    ) -> Option<Placed> {
        let scope = self.scope_of(tree, arguments)?;
        let outer = std::mem::replace(&mut self.scope, scope);
        let root = self.node(&tree.root, state, true);
        self.scope = outer;
        root
    }

    pub(super) fn keep(&mut self, words: usize) -> usize {
        self.kept += words;
        self.kept - words
    }

    pub(super) fn label(&self, node: &AiNode) -> Box<str> {
        let name = self.type_name(node.id);
        match &node.kind {
            _ if !node.label.is_empty() => node.label.as_str().into(),
            Kind::Condition { r#if, .. } => format!("If {}", self.wording(r#if)).into(),
            Kind::Subtree { tree, .. } => self.assets.object(tree.id()).map_or(name, |it| it.name()).into(),
            Kind::UseAbility { ability, .. } => {
                format!("Use {}", self.assets.object(ability.id()).map_or(name, |it| it.name())).into()
            }
            _ => name.into(),
        }
    }

    fn wording(&self, condition: &AiCondition) -> String {
        let part = |it: &AiCondition| match it.kind {
            AiConditionKind::All { .. } | AiConditionKind::Any { .. } => format!("({})", self.wording(it)),
            _ => self.wording(it),
        };
        let list = |of: &[AiCondition], word| of.iter().map(part).collect::<Vec<_>>().join(word);
        match &condition.kind {
            AiConditionKind::Keys { test } => test.clone(),
            AiConditionKind::All { of } => list(of, " and "),
            AiConditionKind::Any { of } => list(of, " or "),
            AiConditionKind::Not { r#if } => format!("not {}", part(r#if)),
            _ => self.type_name(condition.id).into(),
        }
    }

    /// `is_branch` says whether only gates lie between the node and a selector or the top of its tree.
    fn node(&mut self, node: &AiNode, state: usize, is_branch: bool) -> Option<Placed> {
        self.served(node, &node.services, state, is_branch)
    }

    /// A node under one wrapper for each of these services.
    fn served(
        &mut self,
        node: &AiNode,
        services: &[AiService],
        state: usize,
        is_branch: bool,
    ) -> Option<Placed> {
        let Some((service, rest)) = services.split_first() else {
            return self.place(node.id, self.label(node), state, |it| it.parts(node, state, is_branch));
        };
        self.place(service.id, format!("Service {}", self.label(&service.run)).into(), state, |it| {
            let child = it.served(node, rest, state + 2, is_branch);
            let task = it.node(&service.run, child.map_or(0, |(_, end)| end), false);
            Some(Parts(Op::Service { interval: service.interval }, vec![child?, task?], state + 2))
        })
    }

    fn place(
        &mut self,
        object: AssetId,
        label: Box<str>,
        state: usize,
        parts: impl FnOnce(&mut Self) -> Option<Parts>,
    ) -> Option<Placed> {
        let index = self.program.nodes.len();
        if index == MAX_NODES || self.depth == MAX_DEPTH {
            let is_news = !std::mem::replace(&mut self.is_too_large, true);
            let message =
                format!("with its subtrees, it has over {MAX_NODES} nodes or is over {MAX_DEPTH} deep");
            return is_news.then(|| self.fault(At(self.program.asset, ""), message))?;
        }
        self.program.nodes.push(Node { op: Op::Idle, children: SmallVec::new(), state, object, label });
        self.depth += 1;
        let parts = parts(self);
        self.depth -= 1;
        let (Parts(op, children, end), node) = (parts?, &mut self.program.nodes[index]);
        (node.op, node.children) = (op, children.iter().map(|child| child.0).collect());
        Some((index as NodeIndex, children.iter().map(|child| child.1).fold(end, usize::max)))
    }

    /// A node with some words of its own, whose children run one at a time.
    fn over<'n>(
        &mut self,
        op: Option<Op>,
        end: usize,
        children: impl IntoIterator<Item = &'n AiNode>,
        is_branch: bool,
    ) -> Option<Parts> {
        let children = all(children.into_iter().map(|child| self.node(child, end, is_branch)));
        Some(Parts(op?, children?, end))
    }

    fn parts(&mut self, node: &AiNode, state: usize, is_branch: bool) -> Option<Parts> {
        let at = |field| At(node.id, field);
        let misplaced = "only a node at the top of a Selector's branch can abort lower priorities";
        match &node.kind {
            Kind::Sequence { children } => self.over(Some(Op::Sequence), state + 1, children, false),
            Kind::Selector { children } => {
                let Parts(_, children, end) = self.over(Some(Op::Idle), state + 1, children, true)?;
                let watched: Vec<_> = (0..children.len()).filter(|&it| self.watch(children[it].0)).collect();
                let limit = format!("at most {MAX_WATCHED} of its branches can abort lower priorities");
                self.require(watched.len() <= MAX_WATCHED, at("Children"), limit)?;
                Some(Parts(Op::Selector { watched }, children, end))
            }
            Kind::Parallel { children, until } => {
                let mut end = state + 1;
                let placed =
                    children.iter().map(|child| self.node(child, end, false).inspect(|it| end = it.1));
                Some(Parts(Op::Parallel(*until), all(placed)?, state + 1))
            }
            Kind::Random { children, weights } => {
                let weights = if weights.is_empty() { vec![1.0; children.len()] } else { weights.clone() };
                let fits = weights.len() == children.len() && weights.iter().any(|&weight| weight > 0.0);
                let fits =
                    self.require(fits, at("Weights"), "it needs one weight for each child, and not all 0");
                self.over(fits.map(|()| Op::Random(weights)), state + 1, children, false)
            }
            &Kind::Utility { ref options, interval, momentum, spread } => {
                let outer = self.scope.target;
                let pairs = all(options.iter().map(|option| {
                    let pair = self.choice(option).zip(self.node(&option.run, state + 3, false));
                    self.scope.target = outer;
                    pair
                }));
                let (options, children) = pairs?.into_iter().unzip();
                let utility = Utility { options, interval, momentum, spread };
                Some(Parts(Op::Utility(Box::new(utility)), children, state + 3))
            }
            Kind::Condition { r#if, aborts, interval, child } => {
                self.require(is_branch || !aborts.lower_priority, at("Aborts"), misplaced)?;
                let has_subject = child.is_some() || !aborts.itself;
                self.require(
                    has_subject,
                    at("Aborts"),
                    "it has no Child to abort; put what it guards there",
                )?;
                let (test, mut is_polled, mut asks_host) = (self.test(r#if), false, false);
                if let Some(test) = &test {
                    test.each_leaf(&mut |leaf| {
                        is_polled |= !matches!(leaf, Test::IsSet(_) | Test::Compare(..));
                        asks_host |= matches!(leaf, Test::Host(_));
                    });
                    if aborts.itself {
                        Self::observe_test(&mut self.program.keys, test);
                    }
                }
                let (aborts_itself, aborts_lower) = (aborts.itself, aborts.lower_priority);
                let interval = is_polled.then_some(*interval);
                let gate = test.map(|test| Gate { test, aborts_itself, aborts_lower, interval, asks_host });
                self.over(
                    gate.map(Op::Condition),
                    state + usize::from(asks_host),
                    child.as_deref(),
                    is_branch,
                )
            }
            Kind::Invert { child } => self.over(Some(Op::Invert), state, [&**child], false),
            Kind::Try { child } => self.over(Some(Op::Try), state, [&**child], false),
            Kind::Repeat { times, child } | Kind::Retry { times, child } => {
                let op = Op::Loop { times: *times, after_success: matches!(node.kind, Kind::Repeat { .. }) };
                self.over(Some(op), state + 2, [&**child], false)
            }
            Kind::Cooldown { seconds, aborts, child } => {
                self.require(is_branch || !aborts.lower_priority, at("Aborts"), misplaced)?;
                self.require(!aborts.itself, at("Aborts"), "a Cooldown can abort only LowerPriority")?;
                let (aborts_lower, kept) = (aborts.lower_priority, self.keep(1));
                let op = self.amount(seconds).map(|seconds| Op::Cooldown { seconds, aborts_lower, kept });
                self.over(op, state, [&**child], is_branch)
            }
            Kind::TimeLimit { seconds, child } => {
                let op = self.amount(seconds).map(Op::TimeLimit);
                self.over(op, state + 1, [&**child], false)
            }
            Kind::Subtree { tree, with } => {
                if let Some(first) = self.open.iter().position(|&open| open == tree.index()) {
                    let name = |it: &usize| self.assets.object(self.trees[*it].id).map_or("", |it| it.name());
                    let names: Vec<_> = self.open[first..].iter().chain([&tree.index()]).map(name).collect();
                    return self
                        .fault(at("Tree"), format_args!("the subtree is recursive: {}", names.join(" > ")));
                }
                self.open.push(tree.index());
                let root = self.tree(&self.trees[tree.index()], Some((with, node.id)), state);
                self.open.pop();
                Some(Parts(Op::Subtree, vec![root?], state))
            }
            _ => self.leaf(node).map(|(op, words)| Parts(op, Vec::new(), state + words)),
        }
    }

    /// Whether a selector must watch a branch. If so, the keys of all its gates are observed.
    fn watch(&mut self, branch: NodeIndex) -> bool {
        let gates: Vec<_> = self.program.gates(branch).map(usize::from).collect();
        let (nodes, keys) = (&self.program.nodes, &mut self.program.keys);
        let is_watched = gates.iter().any(|&index| {
            matches!(
                nodes[index].op,
                Op::Condition(Gate { aborts_lower: true, .. }) | Op::Cooldown { aborts_lower: true, .. }
            )
        });
        for &index in gates.iter().filter(|_| is_watched) {
            if let Op::Condition(gate) = &nodes[index].op {
                Self::observe_test(keys, &gate.test);
            }
        }
        is_watched
    }

    /// With the number of its words.
    fn leaf(&mut self, node: &AiNode) -> Option<(Op, usize)> {
        let at = At(node.id, "Key");
        Some(match &node.kind {
            Kind::Wait { seconds, extra } => (Op::Wait { seconds: self.amount(seconds)?, extra: *extra }, 1),
            Kind::Idle {} => (Op::Idle, 0),
            Kind::Set { key, value } => {
                let key = self.writable(key, ANY, at)?;
                let kind = self.type_of(Operand::Key(key));
                (
                    Op::Set(
                        key,
                        self.operand(value, if kind == KeyType::Vector { PLACE } else { fitting(&kind) })?,
                    ),
                    0,
                )
            }
            Kind::Clear { key } => {
                let key = self.writable(key, ANY, at)?;
                (Op::Set(key, Operand::Constant(self.program.keys[key].default)), 0)
            }
            Kind::Add { key, amount } => {
                let key = self.writable(key, NUMBER, at)?;
                (Op::Add(key, self.operand(amount, fitting(&self.type_of(Operand::Key(key))))?), 0)
            }
            Kind::Store { key, input } => (Op::Store(self.writable(key, SCALAR, at)?, self.input(input)?), 0),
            Kind::FindNearest { key, among } => {
                (Op::FindNearest(self.writable(key, ENTITY, at)?, self.targets(among)?), 0)
            }
            Kind::MoveTo { to, within } => self.walk(node, WalkKind::To, to, *within)?,
            Kind::Follow { target, within } => self.walk(node, WalkKind::Follow, target, *within)?,
            Kind::Wander { around, radius } => self.walk(node, WalkKind::Wander(*radius), around, None)?,
            Kind::Flee { from, distance } => self.walk(node, WalkKind::Flee(*distance), from, None)?,
            &Kind::UseAbility { ability, ref target, ref value, cancels } => {
                (Op::UseAbility { usage: self.usage(ability, target.as_ref(), value)?, cancels }, 0)
            }
            _ => (Op::Host(self.hosted(node.id)?), 1),
        })
    }

    fn walk(
        &mut self,
        node: &AiNode,
        kind: WalkKind,
        place: &AiValue,
        within: Option<f32>,
    ) -> Option<(Op, usize)> {
        self.needs(cfg!(feature = "nav"), "nav", node.id)?;
        let place = self.operand(place, if kind == WalkKind::Follow { ENTITY } else { PLACE })?;
        if matches!(kind, WalkKind::To | WalkKind::Follow) {
            Self::observe(&mut self.program.keys, place);
        }
        Some((Op::Walk(Walk { kind, place, within }), 1))
    }
}

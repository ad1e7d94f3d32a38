//! The nodes that have no children.

use super::{Run, Status};
use crate::ai::assets::KeyType;
use crate::ai::blackboard::KeyValue;
use crate::ai::calls::{AiCallKind, AiRun};
use crate::ai::memory::Action;
use crate::ai::program::{Hosted, NodeIndex, Op, Operand};
use crate::ecs::Entity;

impl Run<'_> {
    pub(super) fn leaf(&mut self, index: NodeIndex, starts: bool) -> Status {
        let (node, keys) = (self.program.node(index), &self.program.keys);
        match &node.op {
            Op::Wait { seconds, extra } => {
                if starts {
                    let extra = if *extra > 0.0 { self.dice().next_f32() * extra } else { 0.0 };
                    self.words[node.state] =
                        self.now + self.ticks(self.value(*seconds).number() + f64::from(extra));
                }
                let end = self.words[node.state];
                if self.now < end { self.sleep_until(end) } else { Status::Success }
            }
            Op::Set(key, value) => {
                let value = match keys[*key].default.kind() {
                    KeyType::Vector => self.point(*value).map(KeyValue::from),
                    kind => self.value(*value).as_kind(kind),
                };
                value.map_or(Status::Failure, |value| self.write(*key, value))
            }
            Op::Add(key, amount) => {
                let sum = self.value(Operand::Key(*key)).number() + self.value(*amount).number();
                self.write(*key, KeyValue::from_number(sum, keys[*key].default.kind()))
            }
            Op::Store(key, input) => match self.measure(input) {
                Some(number) => {
                    self.write(*key, KeyValue::from_number(number.into(), keys[*key].default.kind()))
                }
                None => Status::Running,
            },
            Op::FindNearest(key, targets) => {
                let found = self.nearest(targets, 1).first().copied();
                self.write(*key, found.unwrap_or_default().into());
                found.is_some().into()
            }
            #[cfg(feature = "nav")]
            Op::Walk(walk) => self.walk(node, walk, starts),
            Op::UseAbility { usage, .. } => self.use_ability(usage, starts),
            Op::Host(hosted) => self.action(index, *hosted, starts),
            _ => Status::Running,
        }
    }

    pub(super) fn target_of(&self, hosted: Hosted) -> Entity {
        self.library.sites[hosted.site as usize]
            .target
            .map_or(Entity::NULL, |key| self.value(Operand::Key(key)).entity())
    }

    fn call(&mut self, kind: AiCallKind, index: NodeIndex, hosted: Hosted, serial: u32) {
        self.brains.call(kind, self.entity, hosted, self.target_of(hosted), AiRun::new(index, serial));
    }

    fn action(&mut self, index: NodeIndex, hosted: Hosted, starts: bool) -> Status {
        let state = self.program.node(index).state;
        let action = Action::read(self.words[state]);
        let (kind, serial) = match action.phase {
            _ if starts => (AiCallKind::Start, self.next_serial()),
            Action::RUNNING if action.tick == Action::called(0, self.now).tick => {
                return self.sleep_until(self.now + 1);
            }
            Action::RUNNING => (AiCallKind::Update, action.serial),
            Action::CALLED | Action::WAITING => return Status::Running,
            phase => return (phase == Action::SUCCEEDED).into(),
        };
        if starts {
            self.brains.open.insert((self.entity, serial, self.program.index, index));
        }
        self.words[state] = Action::called(serial, self.now).word();
        self.unanswered += 1;
        self.call(kind, index, hosted, serial);
        Status::Running
    }

    pub(super) fn abort_action(&mut self, index: NodeIndex, hosted: Hosted) {
        let action = Action::read(self.words[self.program.node(index).state]);
        if action.is_open() {
            self.unanswered -= i32::from(action.phase == Action::CALLED);
            self.brains.open.remove(&(self.entity, action.serial, self.program.index, index));
            self.call(AiCallKind::Abort, index, hosted, action.serial);
        }
    }
}

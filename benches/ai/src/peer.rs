//! One bonsai-bt tree for each agent. Its nodes without memory are the ones that react to a change.

use bonsai_bt::{Action, ActionArgs, BT, Event, RUNNING, Select, Sequence, Status, UpdateArgs};

use crate::{AGENTS, BRANCHES, Crowd, LAST};

#[derive(Clone, Copy)]
enum Leaf {
    Test(u8),
    Act(u8),
}

#[derive(Default)]
struct Board {
    flags: [bool; BRANCHES],
    running: u8,
}

pub struct Trees(Vec<BT<Leaf, Board>>);

impl Trees {
    pub fn spawn() -> Self {
        let branch = |it| Sequence(vec![Action(Leaf::Test(it)), Action(Leaf::Act(it))]).memory(false);
        let tree = Select((0..BRANCHES as u8).map(branch).collect()).memory(false);
        let mut crowd = Self((0..AGENTS).map(|_| BT::new(tree.clone(), Board::default())).collect());
        (0..AGENTS).for_each(|agent| crowd.set_flag(agent, LAST, true));
        crowd.tick();
        crowd
    }
}

impl Crowd for Trees {
    fn set_flag(&mut self, agent: usize, branch: usize, value: bool) {
        self.0[agent].blackboard_mut().flags[branch] = value;
    }

    fn tick(&mut self) {
        let event: Event = UpdateArgs { dt: 1.0 / 60.0 }.into();
        for tree in &mut self.0 {
            tree.tick(
                &event,
                &mut |args: ActionArgs<'_, Event, Leaf>, board: &mut Board| match *args.action {
                    Leaf::Test(flag) if board.flags[usize::from(flag)] => (Status::Success, args.dt),
                    Leaf::Test(_) => (Status::Failure, args.dt),
                    Leaf::Act(branch) => {
                        board.running = branch;
                        RUNNING
                    }
                },
            );
        }
    }

    fn running(&self, agent: usize) -> usize {
        self.0[agent].blackboard().running.into()
    }
}

//! A small game's types, and ways to load text with them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use tickstone::asset::*;
pub use tickstone::schema::{AssetId, Quat, Vec3};
pub use tickstone::{ErrorKind, ecs::World, ecs::WorldOptions};

tickstone::asset_types! {
    /// Something to play.
    pub asset Card {
        /// In mana.
        cost: u8 [range(0, 10), formerly("Price")] = 1,
        weight: f32 = -0.5,
        serial: u64 = 0,
        text: String [length(0, 20)] = "",
        rare: bool = false,
        school: School = "Fire",
        offset: Vec3 = [0, 1, 0],
        turn: Quat = [0, 0, 0, 1],
        upgrade: Option<Ref<Card>>,
        steps: Vec<Step>,
        bonuses: BTreeMap<String, i32>,
    }

    pub asset Deck { cards: Vec<Ref<Card>> [length(1, 3)] }

    pub enum School { Fire, Frost = 5 }

    pub object Step { delay: f32 [min(0)] = 0 } => StepKind {
        Damage { amount: i32 [shorthand] },
        Repeat { steps: Vec<Step> },
    }
}

pub fn types() -> AssetTypes {
    let mut types = AssetTypes::new();
    types.add::<Deck>().unwrap();
    types
}

pub fn load(text: impl AsRef<[u8]>) -> Assets {
    types().load_memory([("a.json", text)]).unwrap_or_else(|problems| panic!("{problems}"))
}

pub fn refusal(text: impl AsRef<[u8]>) -> String {
    types().load_memory([("a.json", text)]).unwrap_err().to_string()
}

/// The file of a card named `c`, whose own fields start on line 2.
pub fn card(fields: &str) -> String {
    format!("{{\"$type\": \"Card\", \"name\": \"c\",\n{fields}}}")
}

/// An empty folder of the test's own.
pub fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("assets").join(name);
    if folder.exists() {
        std::fs::remove_dir_all(&folder).unwrap();
    }
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

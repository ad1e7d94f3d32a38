//! A set of assets in the form that a tick uses.

mod checks;
mod sets;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub(super) use self::sets::{AttributeRules, Limit};
use super::{
    Ability, AttributeSet, Clip, Effect, Magnitude, Motion, Name, NameKey, Projectile, Trigger, TriggerMap,
};
use crate::Result;
use crate::asset::{AssetData, AssetTypes, Assets, Problems, Ref};
use crate::error::error;
use crate::schema::AssetId;

/// The assets of one type, by id and by the index of a reference.
pub(super) struct Table<T> {
    items: Vec<T>,
    by_id: FxHashMap<AssetId, usize>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { items: Vec::new(), by_id: FxHashMap::default() }
    }
}

impl<T> Table<T> {
    fn of<A: AssetData>(assets: &Assets, mut compile: impl FnMut(A) -> (AssetId, T)) -> Self {
        let (ids, items): (Vec<_>, _) = assets.all().map(&mut compile).unzip();
        Self { items, by_id: ids.into_iter().zip(0..).collect() }
    }

    #[inline]
    pub(super) fn get(&self, id: AssetId) -> Option<&T> {
        self.by_id.get(&id).map(|&index| &self.items[index])
    }

    #[inline]
    pub(super) fn at<A>(&self, reference: Ref<A>) -> &T {
        &self.items[reference.index()]
    }

    /// `noun` is the name of the type, for the error.
    pub(super) fn require(&self, assets: &Assets, id: AssetId, noun: &str) -> Result<&T> {
        self.get(id).ok_or_else(|| match assets.object(id) {
            Ok(other) => error!(InvalidArgument, "{other:?} is no {noun}"),
            Err(_) => error!(
                NotFound,
                "the world's assets have no {noun} with the Guid {}; give it the set that has", id.0
            ),
        })
    }
}

pub(super) struct AbilityRules {
    pub(super) asset: Ability,
    pub(super) cost: Vec<(NameKey, Magnitude)>,
}

pub(super) struct MotionRules {
    pub(super) length: f32,
    pub(super) loops: u32,
    pub(super) speed: Magnitude,
    /// Those of every track, in order of start.
    pub(super) clips: Vec<Clip>,
}

#[derive(Default)]
pub(super) struct Rules {
    pub(super) sets: Table<AttributeRules>,
    pub(super) effects: Table<Effect>,
    pub(super) abilities: Table<AbilityRules>,
    pub(super) motions: Table<MotionRules>,
    #[cfg_attr(not(feature = "physics"), allow(dead_code))]
    pub(super) projectiles: Table<Projectile>,
    pub(super) triggers: Table<Trigger>,
    pub(super) maps: Table<TriggerMap>,
    pub(super) names: FxHashMap<NameKey, Name>,
}

impl Rules {
    #[inline]
    pub(super) fn of(assets: &Assets) -> &Self {
        static NONE: LazyLock<Rules> = LazyLock::new(Rules::default);
        assets.compiled().unwrap_or(&NONE)
    }

    fn compile(assets: &Assets, problems: &mut Problems<'_>) -> Self {
        let sets: Vec<AttributeSet> = assets.all().collect();
        Self {
            names: checks::check(assets, problems),
            sets: Table::of(assets, |set: AttributeSet| {
                (set.id, AttributeRules::compile(&set, &sets, problems))
            }),
            effects: Table::of(assets, |effect: Effect| (effect.id, effect)),
            abilities: Table::of(assets, |asset: Ability| {
                let cost =
                    asset.cost.iter().map(|(name, amount)| (NameKey::of(name), amount.clone())).collect();
                (asset.id, AbilityRules { asset, cost })
            }),
            motions: Table::of(assets, |motion: Motion| {
                let length = checks::length_of(&motion);
                let mut clips: Vec<_> = motion.tracks.into_iter().flat_map(|track| track.clips).collect();
                clips.sort_by(|a, b| a.start.total_cmp(&b.start));
                (motion.id, MotionRules { length, loops: motion.loops, speed: motion.speed, clips })
            }),
            projectiles: Table::of(assets, |projectile: Projectile| (projectile.id, projectile)),
            triggers: Table::of(assets, |trigger: Trigger| (trigger.id, trigger)),
            maps: Table::of(assets, |map: TriggerMap| (map.id, map)),
        }
    }
}

pub(crate) fn register_assets(types: &mut AssetTypes) -> Result<()> {
    types.add::<AttributeSet>()?.add::<Ability>()?.add::<TriggerMap>()?.compile(Rules::compile);
    Ok(())
}

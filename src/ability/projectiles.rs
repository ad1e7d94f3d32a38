//! What needs physics: projectiles and hit windows.

use bytemuck::{Zeroable, bytes_of};
use smallvec::SmallVec;

use super::components::{AbilitySlot, EffectState, Memo, ProjectileState, add_memo, memos, part, part_mut};
use super::events::{AbilityEvent, AbilityEventKind};
use super::index::list_simulated;
use super::magnitude::Context;
use super::motion::{Stance, UP, unit};
use super::rules::Rules;
use super::{Application, Clip, ClipKind, Combat, Projectile, TargetRule, is_simulated, ticks_in};
use crate::Result;
use crate::ecs::{ComponentId, Entity, World};
use crate::error::{ensure, error};
use crate::geometry::check_vector;
use crate::physics::{CollisionShape, PhysicsFilter, RayCast, ShapeCast};
use crate::schema::{AssetId, Quat, Vec3};

/// The most things that a projectile meets in one tick.
const MAX_MEETINGS: usize = 32;
/// The most places at which a moving hit window is tested in one tick.
const MAX_WINDOW_STEPS: f32 = 64.0;
/// After a bounce it starts this far from the wall, so that rounding cannot put it inside.
const CLEARANCE: f32 = 0.01;

fn filter_of(layers: &[u32]) -> PhysicsFilter {
    PhysicsFilter {
        layers: layers.iter().fold(0, |mask, layer| mask | 1 << layer),
        ..PhysicsFilter::default()
    }
}

/// The entity that effects on a collider go to: the nearest, from itself upwards, that can have any.
pub(super) fn target_of(world: &World, collider: Entity) -> Option<Entity> {
    std::iter::successors(Some(collider), |&child| world.read(child, ComponentId::PARENT))
        .find(|&entity| part::<EffectState>(world, entity).is_some())
}

fn admits(rule: Option<&TargetRule>, world: &World, rules: &Rules, target: Entity) -> bool {
    rule.is_none_or(|rule| rule.objection(world, rules, target).is_none())
}

/// A component by its full name, or else by the last part of that.
fn component_named(world: &World, projectile: AssetId, name: &str) -> Result<ComponentId> {
    let mut namesakes =
        world.stores.iter().filter(|(_, store)| store.desc.name.rsplit(['.', '+']).next() == Some(name));
    let only = || namesakes.next().filter(|_| namesakes.next().is_none()).map(|(component, _)| component);
    world.find_component(name).or_else(only).ok_or_else(|| {
        let asset = world.assets().object(projectile).map_or("", |asset| asset.name());
        let hint = crate::asset::nearest(name, world.stores.iter().filter_map(|(_, store)| store.desc.name.rsplit(['.', '+']).next()));
        error!(NotFound, "the projectile '{asset}' wants the component '{name}', which is not the name of exactly one in this world{hint}")
    })
}

/// Turns a velocity by at most `radians` towards a direction.
fn steer(velocity: Vec3, towards: Vec3, radians: f32) -> Vec3 {
    let Some((own, wanted)) = unit(velocity).zip(unit(towards)) else { return velocity };
    let angle = libm::atan2f(own.cross(wanted).length(), own.dot(wanted));
    Quat::from_axis_angle(unit(own.cross(wanted)).unwrap_or(UP), angle.min(radians)) * velocity
}

impl Combat<'_> {
    /// The targets that a shape touches, other than the source, in order.
    fn targets_in(
        &mut self,
        cast: ShapeCast,
        layers: &[u32],
        rule: Option<&TargetRule>,
        source: Entity,
    ) -> Result<Vec<Entity>> {
        let mut found = Vec::new();
        self.world.overlap(cast, &filter_of(layers), &mut found)?;
        found.iter_mut().for_each(|entity| *entity = target_of(self.world, *entity).unwrap_or(source));
        found.retain(|&target| target != source && admits(rule, self.world, self.rules, target));
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }

    /// Plays a hit window along the path on which the motion moves the caster. A client leaves that to the server.
    pub(super) fn strike(
        &mut self,
        caster: Entity,
        slot: &AbilitySlot,
        clip: &Clip,
        is_starting: bool,
        heading: Quat,
        [from, to]: [Vec3; 2],
    ) -> Result<()> {
        let (ClipKind::HitWindow { effects, offset, radius, size, layers, targets }, None) =
            (&clip.kind, &self.world.role.focus)
        else {
            return Ok(());
        };
        let (context, is_own) =
            (slot.context(caster), |memo: &Memo| (memo.of, memo.ability) == (clip.id, slot.ability));
        if is_starting && memos(self.world, caster).iter().any(is_own) {
            let others: Vec<_> =
                memos(self.world, caster).iter().copied().filter(|memo| !is_own(memo)).collect();
            self.world.add_buffer(caster, &others)?;
        }
        let reach = size.map_or(*radius, |size| 0.5 * size.x.min(size.y).min(size.z));
        let steps = ((to - from).length() / reach).ceil().min(MAX_WINDOW_STEPS) as u32;
        for step in 0..=steps {
            let centre = from + (to - from) * (step as f32 / steps.max(1) as f32) + heading * *offset;
            if check_vector("", centre).is_err() {
                break;
            }
            let mut cast =
                ShapeCast::at(size.map_or(CollisionShape::sphere(*radius), CollisionShape::cuboid), centre);
            cast.rotation = heading;
            for target in self.targets_in(cast, layers, targets.as_ref(), caster)? {
                if !memos(self.world, caster).iter().any(|memo| is_own(memo) && memo.target == target) {
                    add_memo(
                        self.world,
                        caster,
                        Memo { of: clip.id, ability: slot.ability, target, count: 1 },
                    )?;
                    self.apply_all(effects, &Context { target, ..context });
                }
            }
        }
        Ok(())
    }

    pub(super) fn fire_volley(&mut self, clip: &Clip, stance: &Stance, context: &Context) -> Result<()> {
        let ClipKind::Fire { projectile, offset, count, spread } = clip.kind else { return Ok(()) };
        let (asset, origin) =
            (self.rules.projectiles.at(projectile), stance.position + stance.heading * offset);
        (0..count).try_for_each(|shot| {
            let degrees = (shot as f32 - (count - 1) as f32 / 2.0) * spread;
            self.fire(asset, origin, Quat::from_axis_angle(UP, degrees.to_radians()) * stance.aim, context)
                .map(drop)
        })
    }

    /// A client keeps only a projectile that it can predict.
    fn fire(
        &mut self,
        asset: &Projectile,
        origin: Vec3,
        direction: Vec3,
        context: &Context,
    ) -> Result<Entity> {
        let mut state = ProjectileState::zeroed();
        (state.projectile, state.source, state.target) = (asset.id, context.source, context.target);
        (state.ends, state.level, state.value) = (
            self.world.time.tick + ticks_in(self.world, asset.lifetime).max(1),
            context.level,
            context.value,
        );
        let (velocity, owner) =
            (direction * asset.speed, self.world.read::<u64>(context.source, ComponentId::OWNER));
        let mut values: SmallVec<[(_, &[u8]); 8]> = smallvec::smallvec![
            (ComponentId::PROJECTILE_STATE, bytes_of(&state)),
            (ComponentId::POSITION, bytes_of(&origin)),
            (ComponentId::VELOCITY, bytes_of(&velocity)),
        ];
        values.extend(owner.as_ref().map(|owner| (ComponentId::OWNER, bytes_of(owner))));
        for name in &asset.components {
            let component = component_named(self.world, asset.id, name)?;
            if values.iter().all(|&(other, _)| other != component) {
                values.push((component, &[]));
            }
        }
        let stores = &self.world.stores;
        let is_predicted = |focus: &crate::ecs::system::Focus| {
            is_simulated(self.world, context.source)
                && values.iter().any(|(component, _)| {
                    focus.markers.contains(component) && !stores[*component].is_sparse()
                })
        };
        if self.world.role.focus.as_ref().is_none_or(is_predicted) {
            self.world.spawn_values(&values)
        } else {
            Ok(Entity::NULL)
        }
    }

    pub(super) fn fly_projectiles(&mut self) -> Result<()> {
        let mut flying = std::mem::take(&mut self.state.index.scratch);
        list_simulated(self.world, ComponentId::PROJECTILE_STATE, &mut flying);
        let outcome = flying.iter().map(|&entity| self.fly(entity)).fold(Ok(()), Result::and);
        self.state.index.scratch = flying;
        outcome
    }

    fn fly(&mut self, entity: Entity) -> Result<()> {
        let (rules, Some(&(mut state))) = (self.rules, part::<ProjectileState>(self.world, entity)) else {
            return Ok(());
        };
        let [mut position, mut velocity] = [ComponentId::POSITION, ComponentId::VELOCITY]
            .map(|component| self.world.read::<Vec3>(entity, component).unwrap_or_default());
        let is_sound = check_vector("", position).and(check_vector("", velocity)).is_ok();
        let Some(asset) = rules.projectiles.get(state.projectile).filter(|_| is_sound) else {
            return self.world.destroy(entity);
        };
        let (context, delta) =
            (Context::new(state.source, Entity::NULL, state.level, state.value), self.world.time.delta);
        if let Some(goal) =
            self.world.read::<Vec3>(state.target, ComponentId::POSITION).filter(|_| asset.homing > 0.0)
        {
            velocity =
                steer(velocity, goal + asset.homing_offset - position, asset.homing.to_radians() * delta);
        }
        // Half of the tick's gravity before the move and half after puts it exactly on its parabola.
        let fall = UP * (-asset.gravity * delta / 2.0);
        velocity += fall;
        let (mut seconds, mut has_ended) = (delta, false);
        for _ in 0..MAX_MEETINGS {
            let passes = |world: &World, collider: Entity| match target_of(world, collider) {
                Some(target) => {
                    target == state.source
                        || state.pierced.contains(&target)
                        || !admits(asset.targets.as_ref(), world, rules, target)
                }
                None => collider == entity || collider == state.source,
            };
            let path =
                RayCast { origin: position, direction: velocity, distance: velocity.length() * seconds };
            let Some(hit) = self.world.cast_past(path, asset.radius, &filter_of(&asset.layers), &passes)?
            else {
                position += velocity * seconds;
                break;
            };
            let taken = (hit.distance / velocity.length()).min(seconds);
            (position, seconds) = (position + velocity * taken, seconds - taken);
            let target = target_of(self.world, hit.entity);
            let told = AbilityEvent::new(
                AbilityEventKind::PROJECTILE_HIT,
                target.unwrap_or(hit.entity),
                state.source,
                asset.id,
            );
            self.state.queue.tell(AbilityEvent { point: hit.point, ..told });
            if let Some(target) = target {
                self.apply_all(&asset.effects, &Context { target, ..context });
                has_ended = state.pierced.len() >= asset.pierce as usize || !state.pierced.push(target);
            } else if state.bounces < asset.bounces {
                state.bounces += 1;
                velocity = (velocity - hit.normal * (2.0 * velocity.dot(hit.normal))) * asset.restitution;
                position += hit.normal * CLEARANCE;
            } else {
                has_ended = true;
            }
            if has_ended {
                break;
            }
        }
        if !has_ended && self.world.time.tick + 1 < state.ends {
            self.world.settle(entity, ComponentId::POSITION, Some(position));
            self.world.settle(entity, ComponentId::VELOCITY, Some(velocity + fall));
            if part(self.world, entity) != Some(&state) {
                part_mut(self.world, entity).into_iter().for_each(|own| *own = state);
            }
            return Ok(());
        }
        self.world.destroy(entity)?;
        if asset.area >= 0.001 && check_vector("", position).is_ok() {
            let burst = ShapeCast::at(CollisionShape::sphere(asset.area), position);
            for target in self.targets_in(burst, &asset.layers, asset.targets.as_ref(), state.source)? {
                self.apply_all(&asset.area_effects, &Context { target, ..context });
            }
        }
        Ok(())
    }
}

impl World {
    /// Fires a projectile without an ability. `target` is for homing, and may be null. On a client that cannot predict
    /// it, there is none and the result is null.
    pub fn fire_projectile(
        &mut self,
        projectile: AssetId,
        (origin, direction): (Vec3, Vec3),
        target: Entity,
        by: Application,
    ) -> Result<Entity> {
        check_vector("the origin", origin)?;
        let direction =
            unit(direction).ok_or_else(|| error!(InvalidArgument, "the direction is zero, or not finite"))?;
        ensure!(
            by.level.is_finite() && by.value.is_finite(),
            InvalidArgument,
            "the level and the value must be finite"
        );
        self.with_combat(|combat| {
            let asset = combat.rules.projectiles.require(combat.world.assets(), projectile, "Projectile")?;
            combat.fire(asset, origin, direction, &Context::new(by.source, target, by.level, by.value))
        })
    }
}

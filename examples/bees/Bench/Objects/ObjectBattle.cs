using System.Collections.Generic;
using System.Linq;
using Tickstone;

namespace Bees.Bench.Objects
{
    /// <summary>
    /// The same battle with one plain object for each bee, resource and particle, on one thread. It shares every formula and
    /// number with the ECS version. It is written to be fast: sealed classes, direct references, no virtual calls, one
    /// random stream, changes made on the spot and removal in constant time.
    /// </summary>
    internal sealed class ObjectBattle : IContender
    {
        private const float Delta = 1f / 60;

        private readonly Settings settings;
        private readonly Hive yellow = new Hive(Side.Yellow);
        private readonly Hive blue = new Hive(Side.Blue);
        private readonly List<ResourceObject> resources = new List<ResourceObject>();
        private readonly List<Particle> blood = new List<Particle>();
        private readonly List<Particle> debris = new List<Particle>();
        private readonly Stack<ResourceObject>[] tiles = Enumerable.Range(0, Field.TileCount).Select(_ => new Stack<ResourceObject>()).ToArray();
        private readonly List<int> stacks = new List<int>(Field.TileCount);
        private readonly InstanceBuffer beeInstances = new InstanceBuffer();
        private readonly InstanceBuffer resourceInstances = new InstanceBuffer();
        private readonly InstanceBuffer bloodInstances = new InstanceBuffer();
        private readonly InstanceBuffer debrisInstances = new InstanceBuffer();
        private RandomStream random;
        private Tally tally;
        private long ticks;

        public ObjectBattle(Settings settings, ulong seed)
        {
            this.settings = settings;
            random = new RandomStream(seed);

            // Kind by kind, so that the objects lie in memory in the order in which they are visited.
            SpawnAtBase(yellow, Role.Carrier, (settings.Bees + 3) / 4);
            SpawnAtBase(yellow, Role.Fighter, (settings.Bees + 1) / 4);
            SpawnAtBase(blue, Role.Carrier, (settings.Bees + 2) / 4);
            SpawnAtBase(blue, Role.Fighter, settings.Bees / 4);
        }

        public long NativeBytes => 0;

        public Headcount Count() => new Headcount
        {
            Yellow = yellow.Bees.Count,
            Blue = blue.Bees.Count,
            Hunters = yellow.CountOf(Job.Hunting) + blue.CountOf(Job.Hunting),
            Resources = resources.Count,
            Stacked = tiles.Sum(stack => stack.Count),
            Carried = yellow.CountOf(Job.Carrying) + blue.CountOf(Job.Carrying),
            Particles = blood.Count + debris.Count,
            Tally = tally,
        };

        public void Tick()
        {
            int stock = SurveyTiles();
            (Hive first, Hive second) = random.Chance(0.5f) ? (yellow, blue) : (blue, yellow);
            UpdateBees(first, second, stock);
            UpdateBees(second, first, stock);
            UpdateResources();
            UpdateBlood();
            UpdateDebris();
            Draw(new Pulse(++ticks / 60.0));
        }

        private void SpawnAtBase(Hive hive, Role role, int count)
        {
            for (int born = 0; born < count; born++)
            {
                hive.Add(role, Field.RandomPointInBase(hive.Side, ref random), Vec3.Zero, Body.Random(ref random));
            }
        }

        private int SurveyTiles()
        {
            int stock = 0;
            stacks.Clear();
            for (int tile = 0; tile < tiles.Length; tile++)
            {
                if (tiles[tile].Count > 0)
                {
                    stacks.Add(tile);
                    stock += tiles[tile].Count;
                }
            }

            return stock;
        }

        private void UpdateBees(Hive hive, Hive enemies, int stock)
        {
            var urges = new Urges(settings, hive.Bees.Count, enemies.Bees.Count, hive.CountOf(Job.Hunting), hive.CountOf(Job.Fetching), stock, Delta);
            foreach (Bee bee in hive.Bees)
            {
                Vec3 liked = hive.RandomBee(ref random).Position;
                Vec3 disliked = hive.RandomBee(ref random).Position;
                switch (bee.Job)
                {
                    case Job.Idle:
                        float roll = random.NextFloat();
                        if (urges.StartsHunt(bee.Role, roll))
                        {
                            PickPrey(bee, hive, enemies);
                        }
                        else if (urges.StartsFetch(bee.Role, roll))
                        {
                            PickStack(bee, hive);
                        }

                        break;
                    case Job.Hunting:
                        Hunt(bee, hive, enemies);
                        break;
                    case Job.Fetching:
                        Fetch(bee, hive);
                        break;
                    case Job.Carrying:
                        Deliver(bee, hive);
                        break;
                }

                Motion.Flock(bee.Position, ref bee.Velocity, liked, disliked, random.NextInCube(), Delta);
                Motion.Move(ref bee.Position, ref bee.Velocity, Delta);
                if (bee.Load != null)
                {
                    bee.Load.Position = bee.Position + Motion.LoadOffset;
                }
            }
        }

        private void PickPrey(Bee bee, Hive hive, Hive enemies)
        {
            bee.Prey = enemies.Bees.Count > 0 ? enemies.RandomBee(ref random) : null;
            hive.Assign(bee, bee.Prey != null ? Job.Hunting : Job.Idle);
        }

        private void PickStack(Bee bee, Hive hive)
        {
            bee.Tile = stacks.Count > 0 ? stacks[random.NextBelow(stacks.Count)] : 0;
            hive.Assign(bee, stacks.Count > 0 ? Job.Fetching : Job.Idle);
        }

        private void Hunt(Bee bee, Hive hive, Hive enemies)
        {
            Bee prey = bee.Prey!;
            if (prey.Job == Job.Dead)
            {
                PickPrey(bee, hive, enemies);
            }
            else if (Motion.Approach(bee.Position, ref bee.Velocity, prey.Position, Motion.HuntingSpeed, Delta))
            {
                Kill(prey, enemies, bee.Velocity);
                bee.Prey = null;
                hive.Assign(bee, Job.Idle);
            }
        }

        private void Kill(Bee victim, Hive hive, Vec3 blow)
        {
            for (int drop = 0; drop < Spawning.BloodPerKill; drop++)
            {
                blood.Add(Throw(Spawning.BloodSize(ref random), Palette.Blood));
            }

            for (int piece = 0; piece < Spawning.DebrisPerKill; piece++)
            {
                debris.Add(Throw(Spawning.DebrisSize(ref random), Palette.Of(hive.Side)));
            }

            LetGo(victim);
            hive.Remove(victim);
            tally.Kills++;

            Particle Throw(float size, uint colour) =>
                new Particle { Position = victim.Position, Velocity = Spawning.Spray(blow, ref random), Size = size, Colour = colour };
        }

        private void Fetch(Bee bee, Hive hive)
        {
            Stack<ResourceObject> stack = tiles[bee.Tile];
            if (stack.Count == 0)
            {
                PickStack(bee, hive);
            }
            else if (Motion.Approach(bee.Position, ref bee.Velocity, Field.PlaceInStack(bee.Tile, stack.Count - 1, settings.Thickness), Motion.FetchingSpeed, Delta))
            {
                bee.Load = stack.Pop();
                bee.Destination = Field.RandomPointInBase(hive.Side, ref random);
                hive.Assign(bee, Job.Carrying);
            }
        }

        private static void Deliver(Bee bee, Hive hive)
        {
            if (Motion.Approach(bee.Position, ref bee.Velocity, bee.Destination, Motion.CarryingSpeed, Delta))
            {
                LetGo(bee);
                hive.Assign(bee, Job.Idle);
            }
        }

        private static void LetGo(Bee bee)
        {
            if (bee.Load != null)
            {
                (bee.Load.IsFalling, bee.Load.Speed) = (true, 0);
                bee.Load = null;
            }
        }

        private void UpdateResources()
        {
            for (int index = resources.Count - 1; index >= 0; index--)
            {
                if (resources[index].IsFalling && FallAndBurst(resources[index]))
                {
                    resources.SwapRemoveAt(index);
                }
            }

            for (int left = Spawning.NewResources(settings, resources.Count, Delta); left > 0; left--)
            {
                resources.Add(new ResourceObject { Position = Field.RandomPointInMiddle(ref random) });
            }
        }

        /// <summary>Returns whether it burst.</summary>
        private bool FallAndBurst(ResourceObject resource)
        {
            Motion.Drop(ref resource.Position, ref resource.Speed, Delta);
            int tile = Field.TileUnder(resource.Position);
            Vec3 rest = Field.PlaceInStack(tile, tiles[tile].Count, settings.Thickness);
            if (resource.Position.Y > rest.Y)
            {
                return false;
            }

            if (!Field.IsInBase(rest, out Side owner))
            {
                (resource.Position, resource.IsFalling) = (rest, false);
                tiles[tile].Push(resource);
                return false;
            }

            for (int born = 0; born < Spawning.BeesPerResource; born++)
            {
                (owner == Side.Yellow ? yellow : blue).Add(born % 2 == 0 ? Role.Carrier : Role.Fighter, rest, Spawning.Burst(ref random), Body.Random(ref random));
            }

            tally.Deliveries++;
            return true;
        }

        private void UpdateBlood()
        {
            for (int index = blood.Count - 1; index >= 0; index--)
            {
                Particle drop = blood[index];
                if (drop.IsAirborne)
                {
                    drop.IsAirborne = !Motion.Throw(ref drop.Position, ref drop.Velocity, Delta);
                }
                else if ((drop.Size -= Spawning.DryingRate * Delta) <= 0)
                {
                    blood.SwapRemoveAt(index);
                }
            }
        }

        private void UpdateDebris()
        {
            for (int index = debris.Count - 1; index >= 0; index--)
            {
                Particle piece = debris[index];
                Motion.Throw(ref piece.Position, ref piece.Velocity, Delta);
                if ((piece.Size -= Spawning.CrumblingRate * Delta) <= 0)
                {
                    debris.SwapRemoveAt(index);
                }
            }
        }

        private void Draw(Pulse pulse)
        {
            beeInstances.Resize(yellow.Bees.Count + blue.Bees.Count);
            DrawBees(yellow, 0, pulse);
            DrawBees(blue, yellow.Bees.Count, pulse);
            DrawParticles(blood, bloodInstances);
            DrawParticles(debris, debrisInstances);

            Vec3 scale = settings.ResourceScale;
            resourceInstances.Resize(resources.Count);
            for (int index = 0; index < resources.Count; index++)
            {
                resourceInstances.Set(index, resources[index].Position, scale, Palette.Resource);
            }
        }

        private void DrawBees(Hive hive, int index, Pulse pulse)
        {
            uint colour = Palette.Of(hive.Side);
            foreach (Bee bee in hive.Bees)
            {
                beeInstances.SetFacing(index++, bee.Position, bee.Velocity, pulse.ScaleOf(bee.Body), colour);
            }
        }

        private static void DrawParticles(List<Particle> particles, InstanceBuffer instances)
        {
            instances.Resize(particles.Count);
            for (int index = 0; index < particles.Count; index++)
            {
                Particle particle = particles[index];
                instances.Set(index, particle.Position, new Vec3(particle.Size, particle.Size, particle.Size), particle.Colour);
            }
        }
    }
}

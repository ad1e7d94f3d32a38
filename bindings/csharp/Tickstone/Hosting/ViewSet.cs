#nullable enable
using System;
using System.Collections.Generic;

namespace Tickstone.Hosting
{
    /// <summary>An engine's object that shows an entity.</summary>
    public interface IView
    {
        /// <summary>Whether the engine has destroyed it meanwhile.</summary>
        bool IsLost { get; }

        /// <summary>It now stands for this entity. It has been moved to the entity's pose, if there is one.</summary>
        void Show(World world, Entity entity);

        /// <summary>Called only when the pose has changed.</summary>
        void Move(Vec3 position, Quat rotation);

        /// <summary>It stands for nothing, until it is shown again.</summary>
        void Hide();

        /// <summary>It is no longer needed. A placed view is never destroyed.</summary>
        void Destroy();
    }

    /// <summary>Keeps one pooled view for each entity of some types, at its <see cref="DisplayPose"/> or else its position.</summary>
    public sealed class ViewSet : IDisposable
    {
        private const int MostIdleViews = 256;

        private readonly List<Pool> prefabs = new List<Pool>();
        private readonly Dictionary<(ulong Level, ulong Object), Pool> placed = new Dictionary<(ulong, ulong), Pool>();
        private readonly Dictionary<Entity, int> places = new Dictionary<Entity, int>();
        private readonly List<(Entity Entity, Pool Pool)> arrivals = new List<(Entity, Pool)>();
        private Shown[] shown = new Shown[16];
        private World? world;

        /// <summary>How many entities have a view.</summary>
        public int Count { get; private set; }

        /// <summary>Gives each entity that has this replicator or component a view. Where several types match, the first added wins.</summary>
        public void AddPrefab(ComponentType type, Func<IView> create)
        {
            if (prefabs.Exists(pool => pool.Type == type))
            {
                throw new TickstoneException(ErrorKind.InvalidArgument, $"'{type}' has two view prefabs, and can have only one.");
            }

            prefabs.Add(new Pool { Type = type ?? throw new ArgumentNullException(nameof(type)), Create = create ?? throw new ArgumentNullException(nameof(create)) });
        }

        /// <summary>Has an object of a level show the entity with its id, in place of a prefab. It should start hidden.</summary>
        public void AddPlaced(InLevel id, IView view)
        {
            var pool = new Pool();
            pool.Idle.Push(view ?? throw new ArgumentNullException(nameof(view)));
            if (!placed.TryAdd((id.Level, id.Object), pool))
            {
                throw new TickstoneException(ErrorKind.InvalidArgument, $"Two objects of one level have the id {id.Object}.");
            }
        }

        /// <summary>Forgets a placed view. The next update hides it.</summary>
        public void RemovePlaced(InLevel id) => placed.Remove((id.Level, id.Object));

        /// <summary>An entity's view as of the last update, or null.</summary>
        public IView? ViewOf(Entity entity) => places.TryGetValue(entity, out int place) ? shown[place].View : null;

        /// <summary>Makes the views those of this world, which may be another than last time. Views may change the world, but not this set.</summary>
        public void Update(World world)
        {
            if (this.world != (world ?? throw new ArgumentNullException(nameof(world))))
            {
                HideUnwanted();
                this.world = world;
            }

            FindWanted(world);
            HideUnwanted();
            for (int place = 0; place < Count; place++)
            {
                Follow(world, ref shown[place]);
            }

            foreach ((Entity entity, Pool pool) in arrivals)
            {
                if (world.IsAlive(entity) && !places.ContainsKey(entity) && pool.Take() is IView view)
                {
                    Array.Resize(ref shown, Count == shown.Length ? Count * 2 : shown.Length);
                    places[entity] = Count;
                    shown[Count] = new Shown { Entity = entity, Pool = pool, View = view };
                    Follow(world, ref shown[Count++]);
                    view.Show(world, entity);
                }
            }
        }

        /// <summary>Hides every view, and destroys those that came from prefabs.</summary>
        public void Dispose()
        {
            HideUnwanted();
            foreach (Pool pool in prefabs)
            {
                while (pool.TakeIdle() is IView view)
                {
                    view.Destroy();
                }
            }
        }

        private static void Follow(World world, ref Shown shown)
        {
            if (!world.TryGet(shown.Entity, out DisplayPose pose))
            {
                if (!world.TryGet(shown.Entity, out Position position))
                {
                    return;
                }

                pose = new DisplayPose { Position = position.Value, Rotation = world.TryGet(shown.Entity, out Rotation rotation) ? rotation.Value : Quat.Identity };
            }

            // A new view's rotation is all zeros, which no pose's is.
            if (pose.Position != shown.Pose.Position || pose.Rotation != shown.Pose.Rotation)
            {
                shown.Pose = pose;
                shown.View.Move(pose.Position, pose.Rotation);
            }
        }

        private void FindWanted(World world)
        {
            arrivals.Clear();
            if (placed.Count > 0)
            {
                foreach (Batch batch in world.Query().Read<InLevel>())
                {
                    ReadOnlySpan<InLevel> ids = batch.Read<InLevel>();
                    for (int row = 0; row < ids.Length; row++)
                    {
                        if (placed.TryGetValue((ids[row].Level, ids[row].Object), out Pool? pool))
                        {
                            Want(batch.Entities[row], pool);
                        }
                    }
                }
            }

            foreach (Pool pool in prefabs)
            {
                foreach (Batch batch in world.Query().With(pool.Type!))
                {
                    foreach (Entity entity in batch.Entities)
                    {
                        Want(entity, pool);
                    }
                }
            }
        }

        /// <summary>The first pool to want an entity in an update decides its view.</summary>
        private void Want(Entity entity, Pool pool)
        {
            bool isShown = places.TryGetValue(entity, out int place);
            if (isShown && shown[place].WantedFrom == null)
            {
                shown[place].WantedFrom = pool;
            }

            if (!isShown || (shown[place].WantedFrom == pool && !shown[place].Stays))
            {
                arrivals.Add((entity, pool));
            }
        }

        /// <summary>Also makes every view that stays unwanted again.</summary>
        private void HideUnwanted()
        {
            for (int place = Count - 1; place >= 0; place--)
            {
                Shown each = shown[place];
                shown[place].WantedFrom = null;
                if (!each.Stays)
                {
                    shown[place] = shown[--Count];
                    places[shown[place].Entity] = place;
                    places.Remove(each.Entity);
                    shown[Count] = default;
                    each.Pool.Return(each.View);
                }
            }
        }

        private struct Shown
        {
            public Entity Entity;
            public Pool Pool;
            public Pool? WantedFrom;
            public IView View;
            public DisplayPose Pose;

            public readonly bool Stays => WantedFrom == Pool && !View.IsLost;
        }

        /// <summary>The views of one prefab or, with no way to create more, one placed view.</summary>
        private sealed class Pool
        {
            public ComponentType? Type { get; set; }

            public Func<IView>? Create { get; set; }

            public Stack<IView> Idle { get; } = new Stack<IView>();

            public IView? Take() => TakeIdle() ?? Create?.Invoke();

            public IView? TakeIdle()
            {
                while (Idle.TryPop(out IView? view))
                {
                    if (!view.IsLost)
                    {
                        return view;
                    }
                }

                return null;
            }

            public void Return(IView view)
            {
                if (view.IsLost)
                {
                    return;
                }

                view.Hide();
                if (Idle.Count < MostIdleViews)
                {
                    Idle.Push(view);
                }
                else
                {
                    view.Destroy();
                }
            }
        }
    }
}

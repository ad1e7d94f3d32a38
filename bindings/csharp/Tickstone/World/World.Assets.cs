#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    public sealed partial class World
    {
        private AssetSet assets = AssetSet.Empty;
        private WorldAbilities? abilities;
        private WorldAi? ai;

        /// <summary>Attributes, tags, effects, abilities, projectiles and trigger maps.</summary>
        public WorldAbilities Abilities => abilities ??= new WorldAbilities(this);

        /// <summary>Blackboards and traces of the entities that have a <see cref="Brain"/>.</summary>
        public WorldAi Ai => ai ??= new WorldAi(this);

        /// <summary>The world's assets, which can be replaced between frames. A server admits only clients that have the same ones.</summary>
        public AssetSet Assets
        {
            get => assets;
            set
            {
                Errors.Check(Native.tks_world_set_assets(Handle, (value ?? throw new ArgumentNullException(nameof(value))).Handle));
                Ai.Retire(assets);
                assets = value;
                // From now on a motion may have clips of the game's own to run.
                abilities ??= new WorldAbilities(this);
            }
        }
    }
}

#nullable enable
using System;
using System.Collections.Generic;

namespace Tickstone.Hosting
{
    /// <summary>An engine's copy of a level, such as a scene. Disposing of it unloads it.</summary>
    public interface ILevel : IDisposable
    {
        /// <summary>Whether it has finished loading.</summary>
        bool IsReady { get; }

        /// <summary>Spawns its placed objects in one world.</summary>
        void Populate(World world);
    }

    /// <summary>Loads each level once for all the peers in a process that want it, and tells them when it is ready.</summary>
    public sealed class SharedLevels : IDisposable
    {
        private readonly Func<string, ILevel> open;
        private readonly List<Load> loads = new List<Load>();
        private readonly Faults faults = new Faults();

        /// <summary>Takes the function that starts to load a level.</summary>
        public SharedLevels(Func<string, ILevel> open) => this.open = open ?? throw new ArgumentNullException(nameof(open));

        /// <summary>Loads and unloads the levels that a peer is told to.</summary>
        public void Follow(NetPeer peer)
        {
            (peer ?? throw new ArgumentNullException(nameof(peer))).LoadLevel += name =>
            {
                // A level that everyone has left is loaded afresh.
                Load? load = loads.Find(other => other.Name == name && other.Users.Count > 0);
                if (load == null)
                {
                    loads.Add(load = new Load(name));
                }

                load.Users.Add(peer);
                load.Waiting.Add(peer);
            };
            peer.UnloadLevel += name =>
            {
                foreach (Load load in loads.FindAll(other => other.Name == name))
                {
                    load.Users.Remove(peer);
                    load.Waiting.Remove(peer);
                }
            };
        }

        /// <summary>Moves every load on. Call it after the worlds' frames. A level that fails is given up, and its exception thrown at the end.</summary>
        public void Update()
        {
            for (int index = 0; index < loads.Count; index++)
            {
                Load load = loads[index];
                try
                {
                    if (load.Users.Count > 0)
                    {
                        Advance(load);
                    }
                    else if (load.Level?.IsReady != false)
                    {
                        loads.RemoveAt(index--);
                        load.Level?.Dispose();
                    }
                }
                catch (Exception fault)
                {
                    load.Waiting.Clear();
                    faults.Add(load, fault);
                }
            }

            faults.ThrowIfAny();
        }

        /// <summary>Unloads every level.</summary>
        public void Dispose()
        {
            loads.ForEach(load => faults.Guard(load, () => load.Level?.Dispose()));
            loads.Clear();
            faults.ThrowIfAny();
        }

        private void Advance(Load load)
        {
            while (load.Waiting.Count > 0 && (load.Level ??= open(load.Name)).IsReady)
            {
                NetPeer peer = load.Waiting[0];
                load.Waiting.RemoveAt(0);
                if (peer.World.Net == peer && !peer.World.IsDisposed)
                {
                    load.Level.Populate(peer.World);
                    peer.FinishLoading(load.Name);
                }
            }
        }

        private sealed class Load
        {
            public Load(string name) => Name = name;

            public string Name { get; }

            public ILevel? Level { get; set; }

            public List<NetPeer> Users { get; } = new List<NetPeer>();

            public List<NetPeer> Waiting { get; } = new List<NetPeer>();
        }
    }
}

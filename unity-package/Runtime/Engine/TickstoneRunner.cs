#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Tickstone.Hosting;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Tickstone.Engine
{
    /// <summary>Runs a game: its worlds, the views of one of them, and its scenes. Keep it in a scene that stays loaded.</summary>
    [AddComponentMenu("Tickstone/Tickstone Runner"), DisallowMultipleComponent]
    public sealed class TickstoneRunner : MonoBehaviour
    {
        /// <summary>What it starts. In a build, <c>--server</c>, <c>--host</c> or <c>--connect</c> on the command line overrules it.</summary>
        [Header("Game"), Tooltip("In a build, --server, --host or --connect [ADDRESS] on the command line overrules this.")]
        public SessionMode Mode = SessionMode.Host;

        /// <summary>Whether it starts in the first frame after it is enabled.</summary>
        public bool StartsItself = true;

        /// <summary>Where a server listens, or a client connects.</summary>
        [Tooltip("Where a server listens, or a client connects. Listen at 0.0.0.0:7777 to let other machines in.")]
        public string Address = "127.0.0.1:7777";

        /// <inheritdoc cref="NetOptions.OpenForDevelopment"/>
        [Tooltip("Anyone who can reach the address may join. For a release, turn it off and set a key and tokens in Configuring.")]
        public bool OpenForDevelopment = true;

        /// <inheritdoc cref="WorldOptions.TickRate"/>
        [Range(1, 240)]
        public int TickRate = 60;

        /// <summary>The assets that its worlds start with, or null for none.</summary>
        public AssetLibrary? Assets;

        /// <summary>A prefab for each replicator whose entities are shown as GameObjects.</summary>
        public List<EntityAuthoring> ViewPrefabs = new List<EntityAuthoring>();

        /// <inheritdoc cref="SessionOptions.LocalClients"/>
        [Header("Testing"), Range(0, 8), Tooltip("Clients that run in this process, beside a host or a server.")]
        public int LocalClients;

        /// <summary>Added to each client's round trip. It can change while the game runs, as can the next two.</summary>
        [Range(0, 1000)]
        public int LatencyMilliseconds;

        /// <inheritdoc cref="LinkConditions.Jitter"/>
        [Range(0, 200)]
        public int JitterMilliseconds;

        /// <summary>The share of each client's packets that is lost each way.</summary>
        [Range(0, 50)]
        public int LossPercent;

        private readonly List<Scene> openScenes = new List<Scene>();
        private Action[]? steps;
        private ViewSet? views;
        private SharedLevels? levels;
        private (int, int, int) simulatedLink;
        private double lastTime;

        // Unity would carry these over a reload of the scripts.
        [NonSerialized]
        private bool isStartWanted, isStopWanted, isTicking;

        /// <summary>Raised before each start, to set what the fields here do not, such as a key or a token.</summary>
        public event Action<SessionOptions>? Configuring;

        /// <summary>Raised for each server and client before its first frame. Subscribe to its events here.</summary>
        public event Action<NetPeer>? PeerStarted;

        /// <summary>Raised before the worlds are disposed of.</summary>
        public event Action? Stopping;

        /// <summary>Null unless the game is running. Set its <see cref="Session.Focus"/> to see and play as another peer.</summary>
        public Session? Session { get; private set; }

        /// <summary>The world that is shown, and that input should go to. Null unless the game is running.</summary>
        public World? World => Session?.Focus.World;

        /// <summary>Starts the game now, or throws and starts nothing.</summary>
        public void StartGame()
        {
            if (Session != null || !isActiveAndEnabled)
            {
                throw new TickstoneException(ErrorKind.InvalidState, Session != null ? "The game is running. Call StopGame first." : "The runner must be enabled to start.");
            }

            isStartWanted = false;
            Session = new Session(Options());
            (views, levels, simulatedLink, lastTime) = (new ViewSet(), new SharedLevels(name => new SceneLevel(name, openScenes, views!)), default, Time.realtimeSinceStartupAsDouble);
            try
            {
                ViewPrefabs.FindAll(prefab => prefab != null).ForEach(prefab => views.AddPrefab(prefab.Type, () => GameObjectView.Of(prefab, gameObject.scene)));
                openScenes.Clear();

                foreach (NetPeer peer in Session.Peers)
                {
                    levels.Follow(peer);
                    if (peer is Client client)
                    {
                        client.Disconnected += why => Debug.LogWarning($"Tickstone: client {client.LocalPlayer} is disconnected. {why}", this);
                    }

                    PeerStarted?.Invoke(peer);
                }
            }
            catch
            {
                Stop();
                throw;
            }
        }

        /// <summary>Disconnects, and disposes of the worlds, views and levels. Inside the game's own frame, that happens when it ends.</summary>
        public void StopGame()
        {
            (isStartWanted, isStopWanted) = (false, isTicking);
            if (!isTicking)
            {
                Stop();
            }
        }

        /// <summary>The GameObject that shows an entity of <see cref="World"/>, or null.</summary>
        public EntityLink? ViewOf(Entity entity) => (views?.ViewOf(entity) as GameObjectView)?.Link;

        internal void Tick()
        {
            steps ??= new Action[] { StartIfWanted, AdoptScenes, FollowSliders, RunWorlds, () => levels?.Update(), () => views?.Update(World!) };
            isTicking = true;
            foreach (Action step in steps)
            {
                TickstoneLoop.Guard(step, this);
            }

            isTicking = false;
            if (isStopWanted)
            {
                isStopWanted = false;
                Stop();
            }
        }

        private void OnEnable()
        {
            isStartWanted = StartsItself;
            TickstoneLoop.Add(this);
        }

        private void OnDisable()
        {
            StopGame();
            TickstoneLoop.Remove(this);
        }

        private SessionOptions Options()
        {
            var options = new SessionOptions { Mode = Mode, LocalClients = LocalClients, World = { TickRate = TickRate } };
            options.World.Assets = Assets != null ? Assets.Load() : null;
            options.Server.Address = options.Client.Address = Address;
            options.Server.OpenForDevelopment = options.Client.OpenForDevelopment = OpenForDevelopment;
            if (!Application.isEditor)
            {
                options.ReadArguments(Environment.GetCommandLineArgs());
            }

            Configuring?.Invoke(options);

            // A game that pauses when its window loses the focus would time out.
            Application.runInBackground |= options.Mode != SessionMode.Offline;
            return options;
        }

        private void StartIfWanted()
        {
            if (isStartWanted)
            {
                StartGame();
            }
        }

        /// <summary>In the game's first frame, since a scene does not count as loaded while its objects wake.</summary>
        private void AdoptScenes()
        {
            if (Session == null || openScenes.Count > 0)
            {
                return;
            }

            openScenes.AddRange(Enumerable.Range(0, SceneManager.sceneCount).Select(SceneManager.GetSceneAt));

            // A runner under DontDestroyOnLoad has left its scene.
            Scene home = openScenes.Contains(gameObject.scene) ? gameObject.scene : SceneManager.GetActiveScene();
            if (SceneLevel.HasPlacedObjects(home))
            {
                Session.Server?.AddLevel(SceneLevel.NameOf(home));
            }
        }

        private void FollowSliders()
        {
            if (Session != null && simulatedLink != (LatencyMilliseconds, JitterMilliseconds, LossPercent))
            {
                simulatedLink = (LatencyMilliseconds, JitterMilliseconds, LossPercent);
                Session.SimulateLinks(TimeSpan.FromMilliseconds(LatencyMilliseconds), TimeSpan.FromMilliseconds(JitterMilliseconds), LossPercent / 100f);
            }
        }

        /// <summary>Only an offline game can follow Time.timeScale. Otherwise time must pass as it does for the other side.</summary>
        private void RunWorlds()
        {
            double elapsed = Time.realtimeSinceStartupAsDouble - lastTime;
            lastTime += elapsed;

            // A pause or a breakpoint stops local clients too, which must not count as their silence.
            elapsed = Application.isEditor && Session?.Server != null ? Math.Min(elapsed, 0.25) : elapsed;
            Session?.Update(Session.Server is { Port: 0 } ? Time.deltaTime : Math.Max(elapsed, 0));
        }

        private void Stop()
        {
            if (Session == null)
            {
                return;
            }

            // Whatever these call may ask to stop again.
            bool wasTicking = isTicking;
            isTicking = true;
            foreach (Action step in new Action[] { () => Stopping?.Invoke(), () => views?.Dispose(), () => levels?.Dispose(), Session.Dispose })
            {
                TickstoneLoop.Guard(step, this);
            }

            (Session, views, levels, isTicking, isStopWanted) = (null, null, null, wasTicking, false);
        }
    }
}

#nullable enable
using System.IO;
using System.Linq;
using Tickstone;
using Tickstone.Engine;
using Tickstone.Hosting;
using UnityEngine;

namespace Arena
{
    /// <summary>Add this to an empty GameObject, and press Play. You are a client of a server in the editor, and bots play the other peers.</summary>
    [AddComponentMenu("Tickstone/Samples/Arena Game"), RequireComponent(typeof(TickstoneRunner))]
    public sealed class ArenaGame : MonoBehaviour
    {
        private TickstoneRunner runner = null!;
        private ArenaView view = null!;
        private Match? match;
        private Bank? bank;

        // The editor calls this when the component is added.
        private void Reset()
        {
            runner = GetComponent<TickstoneRunner>();
            (runner.Mode, runner.LocalClients, runner.LatencyMilliseconds) = (SessionMode.Server, 3, 100);
        }

        private void OnEnable()
        {
            (runner, view) = (GetComponent<TickstoneRunner>(), new ArenaView());
            runner.Configuring += Configure;
            runner.PeerStarted += OnPeerStarted;
            runner.Stopping += PayOut;
        }

        private void OnDisable()
        {
            runner.StopGame();
            runner.Configuring -= Configure;
            runner.PeerStarted -= OnPeerStarted;
            runner.Stopping -= PayOut;
            view.Dispose();
        }

        private static void Configure(SessionOptions options)
        {
            options.World.Assets = AssetSet.Load(Resources.LoadAll<TextAsset>("Arena").Select(file => new AssetFile(file.name + ".json", file.bytes)));
            (options.World.TickRate, options.Server.ViewDistance, options.Server.Budget) = (Match.TickRate, Match.ViewDistance, Match.Budget);

            // The editor has the other samples' types too.
            options.World.Components = options.World.Systems = type => type.Assembly == typeof(Match).Assembly || type.Assembly == typeof(World).Assembly;
        }

        private void OnPeerStarted(NetPeer peer)
        {
            Level.Build(peer.World);
            if (peer is Server server)
            {
                match = new Match(server);
                bank = new Bank(Path.Combine(Application.persistentDataPath, "arena-gold.db"), match);
            }
        }

        private void PayOut()
        {
            match?.End();
            bank?.Dispose();
            (match, bank) = (null, null);
        }

        private void Update()
        {
            foreach (NetPeer peer in runner.Session?.Peers.Where(peer => peer.LocalPlayer != 0) ?? Enumerable.Empty<NetPeer>())
            {
                // You aim as the bots do.
                Controls bot = Bot.Decide(peer.World);
                peer.World.SetInput(peer == runner.Session!.Focus ? Keys.Read(bot.Aim) : bot);
            }
        }

        private void LateUpdate()
        {
            if (runner.World is not { } world)
            {
                return;
            }

            view.Draw(world);
            if (Camera.main != null && Bot.TryFindOwnHero(world, out Entity hero) && world.TryGet(hero, out DisplayPose pose))
            {
                Camera.main.transform.SetPositionAndRotation(pose.Position.ToUnity() + new Vector3(0, 22, -12), Quaternion.Euler(60, 0, 0));
            }
        }

        private void OnGUI()
        {
            if (runner.World is { } world && Bot.TryFindOwnHero(world, out Entity hero))
            {
                AttributeState attributes = world.Read<AttributeState>(hero);
                GUILayout.Label($"Health {attributes["Health"]:0}   Mana {attributes["Mana"]:0}   Gold {world.Read<Loot>(hero).Gold}\n{Keys.Help}");
            }
        }
    }
}

#nullable enable
using Tickstone;
using Tickstone.Engine;
using UnityEngine;

namespace Quickstart
{
    /// <summary>Add this to an empty GameObject, and press Play. A host and a client run side by side, and you play as either.</summary>
    [AddComponentMenu("Tickstone/Samples/Quickstart Game"), RequireComponent(typeof(TickstoneRunner))]
    public sealed class QuickstartGame : MonoBehaviour
    {
        private TickstoneRunner runner = null!;
        private EntityAuthoring prefab = null!;

        // The editor calls this when the component is added.
        private void Reset() => (GetComponent<TickstoneRunner>().LocalClients, GetComponent<TickstoneRunner>().LatencyMilliseconds) = (1, 150);

        private void OnEnable()
        {
            runner = GetComponent<TickstoneRunner>();
            runner.PeerStarted += OnPeerStarted;

            // A real game would drag a prefab into the runner's list.
            var box = new GameObject("Player");
            box.SetActive(false);
            box.AddComponent<MeshFilter>().sharedMesh = Placeholder.Box;
            box.AddComponent<MeshRenderer>();
            box.AddComponent<PlayerView>();
            prefab = box.AddComponent<EntityAuthoring>();
            prefab.TypeName = ComponentType.Of<Player>().Name;
            runner.ViewPrefabs.Add(prefab);
            if (Camera.main != null)
            {
                Camera.main.transform.SetPositionAndRotation(new Vector3(0, 14, -10), Quaternion.Euler(55, 0, 0));
            }
        }

        private void OnDisable()
        {
            runner.PeerStarted -= OnPeerStarted;
            runner.ViewPrefabs.Remove(prefab);
            if (prefab != null)
            {
                Destroy(prefab.gameObject);
            }
        }

        private void OnPeerStarted(NetPeer peer)
        {
            if (peer is not Server server)
            {
                runner.Session!.Focus = peer;
                return;
            }

            server.Connected += id => server.World.Spawn(new Player(), new Owner(id), new Position((2 * server.Clients.Count) - 3, 0, 0), default(Move), new Health { Value = 100 });
            server.Disconnected += (id, _) => server.World.Query().Each((Entity entity, ref Owner owner) =>
            {
                if (owner.Client == id)
                {
                    server.World.Destroy(entity);
                }
            });
        }

        private void Update()
        {
            if (runner.Session is not { } session)
            {
                return;
            }

            // You steer the player whose world is shown, and the others in this process walk in circles.
            var circle = new Vec3(Mathf.Cos(Time.time * 1.5f), 0, Mathf.Sin(Time.time * 1.5f));
            int next = 0;
            for (int index = 0; index < session.Peers.Count; index++)
            {
                NetPeer peer = session.Peers[index];
                next = peer == session.Focus ? (index + 1) % session.Peers.Count : next;
                if (peer.LocalPlayer != 0)
                {
                    peer.World.SetInput(new Move { Direction = peer == session.Focus ? Keys.Direction : circle });
                }
            }

            if (Keys.Switch)
            {
                session.Focus = session.Peers[next];
            }
        }

        private void OnGUI()
        {
            if (runner.World is { } world)
            {
                GUILayout.Label($"Playing as: {Tickstone.Hosting.WorldReport.Title(world)}\nWASD moves, Space hurts, and Tab plays as the next peer.");
            }
        }
    }
}

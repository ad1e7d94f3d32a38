#nullable enable
using Tickstone.Engine;
using UnityEngine;

namespace Quickstart
{
    /// <summary>A box whose height is its player's health. Tickstone moves it.</summary>
    [AddComponentMenu("")]
    public sealed class PlayerView : MonoBehaviour
    {
        private EntityLink link = null!;
        private Material? material;

        // Views are pooled, so this runs for each entity that the box comes to show.
        private void OnEnable()
        {
            link = GetComponent<EntityLink>();
            GetComponent<MeshRenderer>().sharedMaterial = material = Placeholder.Material(link.IsMine ? new Color(1, 0.78f, 0.18f) : new Color(0.3f, 0.64f, 1));
        }

        private void OnDisable() => Destroy(material);

        private void Update()
        {
            if (link.TryGet(out Health health))
            {
                transform.localScale = new Vector3(1, Mathf.Max(health.Value / 50f, 0.1f), 1);
            }

            if (link.IsMine && Keys.Hurt && link.World!.Net is not Tickstone.Client { State: not Tickstone.ClientState.Connected })
            {
                link.World.Send(new Hurt { Damage = 10 }, link.Entity);
            }
        }
    }
}

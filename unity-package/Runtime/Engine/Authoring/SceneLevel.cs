#nullable enable
using System.Collections.Generic;
using System.Linq;
using Tickstone.Hosting;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Tickstone.Engine
{
    /// <summary>A scene as a level. It is loaded beside the runner's own scene, which can be a level too but is never unloaded.</summary>
    internal sealed class SceneLevel : ILevel
    {
        /// <summary>The level's name for a runner's scene that has never been saved.</summary>
        public const string Untitled = "Untitled";

        private readonly string name;
        private readonly ViewSet views;
        private readonly Scene scene;
        private readonly AsyncOperation? loading;
        private List<(EntityAuthoring Authoring, InLevel Id, Vector3 Position, Quaternion Rotation)>? placed;

        public SceneLevel(string name, Scene home, ViewSet views)
        {
            (this.name, this.views, scene) = (name, views, home);
            if (name != (string.IsNullOrEmpty(home.name) ? Untitled : home.name) && name != home.path)
            {
                loading = Application.CanStreamedLevelBeLoaded(name) ? SceneManager.LoadSceneAsync(name, LoadSceneMode.Additive)
                    : throw new TickstoneException(ErrorKind.NotFound, $"The server has asked for the scene '{name}', which is not in this build's list of scenes.");
                scene = SceneManager.GetSceneAt(SceneManager.sceneCount - 1);
            }
        }

        public bool IsReady => loading?.isDone != false;

        public static bool HasPlacedObjects(Scene scene) => PlacedIn(scene).Any();

        public void Populate(World world)
        {
            foreach ((EntityAuthoring authoring, InLevel id, Vector3 position, Quaternion rotation) in placed ?? TakeObjects())
            {
                if (authoring != null)
                {
                    world.Add(authoring.Spawn(world, position, rotation), id);
                }
            }
        }

        public void Dispose()
        {
            foreach ((EntityAuthoring authoring, InLevel id, Vector3 position, Quaternion rotation) in placed ?? Enumerable.Empty<(EntityAuthoring, InLevel, Vector3, Quaternion)>())
            {
                views.RemovePlaced(id);
                if (loading == null && authoring != null)
                {
                    // The runner's own scene stays, and must be as it was placed when it is next a level.
                    authoring.transform.SetPositionAndRotation(position, rotation);
                }
            }

            if (loading != null)
            {
                // For a load that has finished, this is called at once.
                loading.completed += _ => Unload();
            }
        }

        /// <summary>Those that are inactive in the scene's file are left out. Those that an earlier game hid have a link.</summary>
        private static IEnumerable<EntityAuthoring> PlacedIn(Scene scene) => !scene.isLoaded ? Enumerable.Empty<EntityAuthoring>() : scene.GetRootGameObjects()
            .SelectMany(root => root.GetComponentsInChildren<EntityAuthoring>(includeInactive: true))
            .Where(found => (found.gameObject.activeInHierarchy || found.TryGetComponent(out EntityLink _)) && !found.GetComponentsInParent<EntityAuthoring>(true).Any(above => above.IsCopy));

        private static string PathOf(Transform transform) => transform.parent == null ? transform.name : $"{PathOf(transform.parent)}/{transform.name}";

        private void Unload()
        {
            if (scene.isLoaded && Application.isPlaying)
            {
                SceneManager.UnloadSceneAsync(scene);
            }
        }

        /// <summary>Notes where each object was placed, before any world moves it.</summary>
        private List<(EntityAuthoring, InLevel, Vector3, Quaternion)> TakeObjects()
        {
            var ids = new PlacedIds();
            placed = new List<(EntityAuthoring, InLevel, Vector3, Quaternion)>();
            foreach (EntityAuthoring authoring in PlacedIn(scene).ToArray())
            {
                Transform transform = authoring.transform;
                authoring.DerivedId ??= ids.Next(PathOf(transform), transform.localPosition.ToTickstone());
                var id = new InLevel(name, authoring.PlacedId != 0 ? authoring.PlacedId : authoring.DerivedId.Value);
                views.AddPlaced(id, new GameObjectView(authoring.gameObject));
                placed.Add((authoring, id, transform.position, transform.rotation));
            }

            return placed;
        }
    }
}

#nullable enable
using System.Collections.Generic;
using System.Linq;
using Tickstone.Hosting;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Tickstone.Engine
{
    /// <summary>A scene as a level. One that was open before the game is used as it is, and never unloaded. Others are loaded beside those.</summary>
    internal sealed class SceneLevel : ILevel
    {
        private readonly string name;
        private readonly ViewSet views;
        private readonly Scene scene;
        private readonly AsyncOperation? loading;
        private List<(EntityAuthoring Authoring, InLevel Id)>? placed;

        public SceneLevel(string name, List<Scene> open, ViewSet views)
        {
            (this.name, this.views, scene) = (name, views, open.Find(each => each.isLoaded && (name == NameOf(each) || name == each.path)));
            if (!scene.IsValid())
            {
                loading = Application.CanStreamedLevelBeLoaded(name) ? SceneManager.LoadSceneAsync(name, LoadSceneMode.Additive)
                    : throw new TickstoneException(ErrorKind.NotFound, $"The server has asked for the scene '{name}', which is not in this build's list of scenes.");
                scene = SceneManager.GetSceneAt(SceneManager.sceneCount - 1);
            }
        }

        public bool IsReady => loading?.isDone != false;

        public static string NameOf(Scene scene) => string.IsNullOrEmpty(scene.name) ? "Untitled" : scene.name;

        public static bool HasPlacedObjects(Scene scene) => PlacedIn(scene).Length > 0;

        public void Populate(World world)
        {
            foreach ((EntityAuthoring authoring, InLevel id) in placed ?? TakeObjects())
            {
                if (authoring != null)
                {
                    world.Add(authoring.Spawn(world, authoring.Placement.Position, authoring.Placement.Rotation), id);
                }
            }
        }

        public void Dispose()
        {
            placed?.ForEach(each => views.RemovePlaced(each.Id));
            if (loading != null)
            {
                // For a load that has finished, this is called at once.
                loading.completed += _ => Unload();
            }
        }

        private static EntityAuthoring[] PlacedIn(Scene scene) => (scene.isLoaded ? scene.GetRootGameObjects() : Enumerable.Empty<GameObject>())
            .SelectMany(root => root.GetComponentsInChildren<EntityAuthoring>(includeInactive: true)).Where(found => found.IsPlaced).ToArray();

        private void Unload()
        {
            if (scene.isLoaded && Application.isPlaying)
            {
                SceneManager.UnloadSceneAsync(scene);
            }
        }

        private List<(EntityAuthoring, InLevel)> TakeObjects()
        {
            var ids = new PlacedIds();
            placed = new List<(EntityAuthoring, InLevel)>();
            foreach (EntityAuthoring authoring in PlacedIn(scene))
            {
                // Each follows its own entity, and must not be moved or hidden with another.
                if (authoring.GetComponentsInParent<EntityAuthoring>(true).Length > 1)
                {
                    authoring.transform.SetParent(null, worldPositionStays: true);
                }

                var id = new InLevel(name, ids.Next(authoring.Placement.Path, authoring.Placement.LocalPosition.ToTickstone()));
                views.AddPlaced(id, new GameObjectView(authoring.gameObject));
                placed.Add((authoring, id));
            }

            return placed;
        }
    }
}

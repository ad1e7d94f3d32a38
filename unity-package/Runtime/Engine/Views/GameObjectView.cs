#nullable enable
using Tickstone.Hosting;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Tickstone.Engine
{
    /// <summary>A GameObject that is active while it shows an entity.</summary>
    internal sealed class GameObjectView : IView
    {
        private readonly Transform transform;

        public GameObjectView(GameObject gameObject)
        {
            gameObject.SetActive(false);
            transform = gameObject.transform;
            Link = EntityLink.Of(gameObject);
        }

        public EntityLink Link { get; }

        public bool IsLost => Link == null;

        /// <summary>Copies a prefab under an inactive parent, so that its scripts first wake when it has an entity.</summary>
        public static GameObjectView Of(EntityAuthoring prefab, Scene scene)
        {
            var cradle = new GameObject();
            cradle.SetActive(false);
            SceneManager.MoveGameObjectToScene(cradle, scene);
            EntityAuthoring copy = Object.Instantiate(prefab, cradle.transform);
            copy.IsCopy = true;
            var view = new GameObjectView(copy.gameObject);
            view.transform.SetParent(null, worldPositionStays: false);
            Object.Destroy(cradle);
            return view;
        }

        public void Show(World world, Entity entity)
        {
            (Link.World, Link.Entity) = (world, entity);
            Link.gameObject.SetActive(true);
        }

        public void Move(Vec3 position, Quat rotation) => transform.SetPositionAndRotation(position.ToUnity(), rotation.ToUnity());

        public void Hide()
        {
            Link.gameObject.SetActive(false);
            (Link.World, Link.Entity) = (null, Entity.Null);
        }

        public void Destroy() => Object.Destroy(Link.gameObject);
    }
}

// Declarations of what the package uses of the engine, written from Unity's scripting reference. They have no behaviour.
#nullable disable
#pragma warning disable
using System;

namespace UnityEngine
{
    public class Object
    {
        public extern string name { get; set; }
        public static extern bool operator ==(Object x, Object y);
        public static extern bool operator !=(Object x, Object y);
        public static extern T Instantiate<T>(T original, Transform parent) where T : Object;
        public static extern void Destroy(Object obj);
        public static extern void DestroyImmediate(Object obj);
    }

    public sealed class GameObject : Object
    {
        public extern GameObject();
        public extern GameObject(string name);
        public extern GameObject(string name, params Type[] components);
        public extern Transform transform { get; }
        public extern SceneManagement.Scene scene { get; }
        public extern bool activeInHierarchy { get; }
        public extern int layer { get; set; }
        public extern void SetActive(bool value);
        public extern T AddComponent<T>() where T : Component;
        public extern T GetComponent<T>();
        public extern bool TryGetComponent<T>(out T component);
        public extern T[] GetComponentsInChildren<T>(bool includeInactive);
    }

    public class Component : Object
    {
        public extern GameObject gameObject { get; }
        public extern Transform transform { get; }
        public extern T GetComponent<T>();
        public extern T[] GetComponents<T>();
        public extern T GetComponentInParent<T>();
        public extern T[] GetComponentsInParent<T>(bool includeInactive);
        public extern bool TryGetComponent<T>(out T component);
    }

    public class Transform : Component
    {
        public extern Transform parent { get; set; }
        public extern int childCount { get; }
        public extern Vector3 position { get; set; }
        public extern Vector3 localPosition { get; set; }
        public extern Vector3 localScale { get; set; }
        public extern Quaternion rotation { get; set; }
        public extern Vector3 lossyScale { get; }
        public extern Vector3 TransformPoint(Vector3 position);
        public extern Transform GetChild(int index);
        public extern void SetParent(Transform parent, bool worldPositionStays);
        public extern void SetPositionAndRotation(Vector3 position, Quaternion rotation);
    }

    public class Behaviour : Component { public extern bool isActiveAndEnabled { get; } }
    public class MonoBehaviour : Behaviour { }
    public class ScriptableObject : Object { public static extern T CreateInstance<T>() where T : ScriptableObject; }
    public sealed class Camera : Behaviour { public static extern Camera main { get; } public static extern Camera current { get; } }
    public sealed class Mesh : Object { public extern Vector3[] vertices { get; set; } public extern int[] triangles { get; set; } }
    public class TextAsset : Object { public extern byte[] bytes { get; } }
    public sealed class Gizmos { public static extern Color color { get; set; } public static extern void DrawLine(Vector3 from, Vector3 to); }
    public struct Color32 { public extern Color32(byte r, byte g, byte b, byte a); public static extern implicit operator Color(Color32 c); }
    public sealed class MeshFilter : Component { public extern Mesh sharedMesh { get; set; } }
    public class Renderer : Component { public extern Material sharedMaterial { get; set; } }
    public class MeshRenderer : Renderer { }
    public sealed class Shader : Object { public extern bool isSupported { get; } }

    public class Material : Object
    {
        public extern Material(Shader shader);
        public extern Shader shader { get; set; }
        public extern Color color { get; set; }
        public extern bool enableInstancing { get; set; }
    }

    public struct LayerMask { public extern int value { get; set; } public static extern implicit operator LayerMask(int intVal); }
    public class Rigidbody : Component { }
    public class PhysicMaterial : Object { public extern float dynamicFriction { get; set; } public extern float bounciness { get; set; } }
    public class Collider : Component
    {
        public extern bool enabled { get; set; }
        public extern bool isTrigger { get; set; }
        public extern PhysicMaterial sharedMaterial { get; set; }
    }
    public class BoxCollider : Collider { public extern Vector3 center { get; set; } public extern Vector3 size { get; set; } }
    public class SphereCollider : Collider { public extern Vector3 center { get; set; } public extern float radius { get; set; } }
    public class CapsuleCollider : Collider
    {
        public extern Vector3 center { get; set; }
        public extern float radius { get; set; }
        public extern float height { get; set; }
        public extern int direction { get; set; }
    }
    public class MeshCollider : Collider { public extern Mesh sharedMesh { get; set; } public extern bool convex { get; set; } }
    public class TerrainCollider : Collider { public extern TerrainData terrainData { get; set; } }
    public sealed class TerrainData : Object
    {
        public extern int heightmapResolution { get; set; }
        public extern Vector3 size { get; set; }
        public extern float[,] GetHeights(int xBase, int yBase, int width, int height);
        public extern bool[,] GetHoles(int xBase, int yBase, int width, int height);
    }

    public class Animator : Behaviour
    {
        public extern bool isInitialized { get; }
        public extern RuntimeAnimatorController runtimeAnimatorController { get; set; }
        public extern AnimatorControllerParameter[] parameters { get; }
        public static extern int StringToHash(string name);
        public extern bool IsParameterControlledByCurve(int id);
        public extern float GetFloat(int id);
        public extern int GetInteger(int id);
        public extern bool GetBool(int id);
        public extern void SetFloat(int id, float value);
        public extern void SetInteger(int id, int value);
        public extern void SetBool(int id, bool value);
        public extern void SetTrigger(int id);
    }

    public class RuntimeAnimatorController : Object { }

    public class AnimatorControllerParameter
    {
        public extern string name { get; }
        public extern int nameHash { get; }
        public extern AnimatorControllerParameterType type { get; set; }
    }

    public enum AnimatorControllerParameterType { Float, Int, Bool, Trigger }

    public struct Vector2 { public float x, y; public extern Vector2(float x, float y); }
    public struct Vector3
    {
        public float x, y, z;
        public extern Vector3(float x, float y, float z);
        public static extern Vector3 zero { get; }
        public static extern Vector3 one { get; }
        public static extern Vector3 operator +(Vector3 a, Vector3 b);
    }

    public struct Vector4 { public float x, y, z, w; public extern Vector4(float x, float y, float z, float w); }
    public struct Color { public float r, g, b, a; public extern Color(float r, float g, float b); public static extern Color white { get; } }
    public struct Rect { public extern float width { get; set; } }
    public struct Matrix4x4 { public static extern Matrix4x4 TRS(Vector3 pos, Quaternion q, Vector3 s); }
    public struct RenderParams { public extern RenderParams(Material mat); }

    public struct Quaternion
    {
        public float x, y, z, w;
        public extern Quaternion(float x, float y, float z, float w);
        public static extern Quaternion identity { get; }
        public extern Quaternion normalized { get; }
        public static extern Quaternion Euler(float x, float y, float z);
    }

    public struct Mathf
    {
        public static extern float Sin(float f);
        public static extern float Cos(float f);
        public static extern float Max(float a, float b);
        public static extern int Max(int a, int b);
    }

    public class Application
    {
        public static extern string persistentDataPath { get; }
        public static extern bool isEditor { get; }
        public static extern bool isPlaying { get; }
        public static extern bool runInBackground { get; set; }
        public static extern RuntimePlatform platform { get; }
        public static extern event Action quitting;
        public static extern bool CanStreamedLevelBeLoaded(string levelName);
        public static extern void OpenURL(string url);
    }

    public class Time
    {
        public static extern float time { get; }
        public static extern float deltaTime { get; }
        public static extern double realtimeSinceStartupAsDouble { get; }
    }

    public class Debug
    {
        public static extern ILogger unityLogger { get; }
        public static extern void LogWarning(object message);
        public static extern void LogWarning(object message, Object context);
        public static extern void LogError(object message, Object context);
        public static extern void LogException(Exception exception, Object context);
    }

    public interface ILogger
    {
        void Log(LogType logType, object message);
        void Log(LogType logType, string tag, object message);
    }

    public class AsyncOperation
    {
        public extern bool isDone { get; }
        public extern event Action<AsyncOperation> completed;
    }

    public class Graphics
    {
        public static extern void RenderMeshInstanced<T>(in RenderParams rparams, Mesh mesh, int submeshIndex, T[] instanceData, int instanceCount = -1, int startInstance = 0) where T : unmanaged;
    }

    public sealed class Resources
    {
        public static extern T[] LoadAll<T>(string path) where T : Object;
        public static extern T Load<T>(string path) where T : Object;
        public static extern T GetBuiltinResource<T>(string path) where T : Object;
    }

    public sealed class SystemInfo { public static extern bool supportsInstancing { get; } }
    public sealed class Screen { public static extern int width { get; } public static extern int height { get; } public static extern Rect safeArea { get; } }
    public class Input { public static extern bool GetKey(KeyCode key); public static extern bool GetKeyDown(KeyCode key); }

    public class GUIContent { public extern GUIContent(string text); }
    public sealed class GUIStyle { public extern GUIStyle(GUIStyle other); public extern int fontSize { get; set; } }
    public sealed class GUISkin : ScriptableObject { public extern GUIStyle label { get; set; } }
    public sealed class GUILayoutOption { }

    public class GUI
    {
        public static extern bool enabled { get; set; }
        public static extern GUISkin skin { get; set; }
        public static extern void Label(Rect position, string text, GUIStyle style);
    }

    public class GUILayout
    {
        public static extern GUILayoutOption Width(float width);
        public static extern void Label(string text, params GUILayoutOption[] options);
        public static extern void Label(string text, GUIStyle style, params GUILayoutOption[] options);
        public static extern bool Button(string text, GUIStyle style, params GUILayoutOption[] options);
        public static extern void BeginHorizontal(params GUILayoutOption[] options);
        public static extern void BeginHorizontal(GUIStyle style, params GUILayoutOption[] options);
        public static extern void EndHorizontal();
        public static extern Vector2 BeginScrollView(Vector2 scrollPosition, params GUILayoutOption[] options);
        public static extern void EndScrollView();
    }

    public enum KeyCode { A, D, E, Q, S, W, Space, Tab }
    public enum LogType { Error, Warning, Log }
    public enum RuntimePlatform { }
    public enum RuntimeInitializeLoadType { SubsystemRegistration }

    public sealed class AddComponentMenu : Attribute { public extern AddComponentMenu(string menuName); }
    public class DefaultExecutionOrder : Attribute { public extern DefaultExecutionOrder(int order); }
    public sealed class DisallowMultipleComponent : Attribute { }
    public sealed class HideInInspector : Attribute { }
    public sealed class SerializeField : Attribute { }
    public sealed class RequireComponent : Attribute { public extern RequireComponent(Type requiredComponent); }
    public class RuntimeInitializeOnLoadMethodAttribute : Attribute { public extern RuntimeInitializeOnLoadMethodAttribute(RuntimeInitializeLoadType loadType); }
    public abstract class PropertyAttribute : Attribute { }
    public class HeaderAttribute : PropertyAttribute { public extern HeaderAttribute(string header); }
    public class TooltipAttribute : PropertyAttribute { public extern TooltipAttribute(string tooltip); }
    public sealed class RangeAttribute : PropertyAttribute { public extern RangeAttribute(float min, float max); }
}

namespace UnityEngine.Scripting
{
    public class AlwaysLinkAssemblyAttribute : Attribute { }
}

namespace UnityEngine.PlayerLoop
{
    public struct Update { }
}

namespace UnityEngine.LowLevel
{
    public struct PlayerLoopSystem
    {
        public Type type;
        public PlayerLoopSystem[] subSystemList;
        public UpdateFunction updateDelegate;
        public delegate void UpdateFunction();
    }

    public class PlayerLoop
    {
        public static extern PlayerLoopSystem GetCurrentPlayerLoop();
        public static extern void SetPlayerLoop(PlayerLoopSystem loop);
    }
}

namespace UnityEngine.SceneManagement
{
    public enum LoadSceneMode { Single, Additive }

    public struct Scene
    {
        public extern string name { get; set; }
        public extern string path { get; }
        public extern bool isLoaded { get; }
        public extern bool IsValid();
        public extern GameObject[] GetRootGameObjects();
    }

    public class SceneManager
    {
        public static extern int sceneCount { get; }
        public static extern Scene GetActiveScene();
        public static extern Scene GetSceneAt(int index);
        public static extern AsyncOperation LoadSceneAsync(string sceneName, LoadSceneMode mode);
        public static extern AsyncOperation UnloadSceneAsync(Scene scene);
        public static extern void MoveGameObjectToScene(GameObject go, Scene scene);
    }
}

namespace Unity.Collections
{
    public enum Allocator { None }

    public struct NativeArray<T> where T : struct
    {
        public extern T this[int index] { get; set; }
        public extern ReadOnly AsReadOnly();
        public struct ReadOnly { public extern T this[int index] { get; } }
    }
}

namespace Unity.Collections.LowLevel.Unsafe
{
    public static class NativeArrayUnsafeUtility
    {
        public static extern unsafe NativeArray<T> ConvertExistingDataToNativeArray<T>(void* dataPointer, int length, Allocator allocator) where T : struct;
#if ENABLE_UNITY_COLLECTIONS_CHECKS
        public static extern void SetAtomicSafetyHandle<T>(ref NativeArray<T> array, AtomicSafetyHandle safety) where T : struct;
#endif
    }

#if ENABLE_UNITY_COLLECTIONS_CHECKS
    public enum EnforceJobResult { }

    public struct AtomicSafetyHandle
    {
        public static extern AtomicSafetyHandle Create();
        public static extern EnforceJobResult EnforceAllBufferJobsHaveCompletedAndRelease(AtomicSafetyHandle handle);
    }
#endif
}

namespace Unity.Jobs
{
    public interface IJobParallelFor { void Execute(int index); }

    public struct JobHandle
    {
        public static extern JobHandle CombineDependencies(JobHandle job0, JobHandle job1);
        public extern void Complete();
    }

    public static class IJobParallelForExtensions
    {
        public static extern JobHandle Schedule<T>(this T jobData, int arrayLength, int innerloopBatchCount, JobHandle dependsOn = default) where T : struct, IJobParallelFor;
    }
}

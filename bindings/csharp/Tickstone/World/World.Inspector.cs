#nullable enable

namespace Tickstone
{
    public sealed partial class World
    {
        private Inspector? inspector;

        /// <summary>The inspector that is running, or null.</summary>
        public Inspector? Inspector => inspector?.IsRunning == true ? inspector : null;

        /// <summary>Serves a debug page of this world on loopback, and prints its URL. Not during a frame.</summary>
        public Inspector StartInspector(InspectorOptions? options = null) => inspector = new Inspector(this, options ?? new InspectorOptions());
    }
}

#nullable enable
using Tickstone.Interop;

// The native library declares these, with the fields that designers write. Here they have only what game code needs.
namespace Tickstone
{
    /// <summary>A brain, which any number of entities share.</summary>
    [NetAssetObject(Name = "BehaviourTree", BuiltIn = true)]
    public partial class BehaviourTree
    {
    }

    /// <summary>A node of a tree. Derive an [AssetData] class from it to add an action. Entities share it, so keep state in the world.</summary>
    [AssetData(Name = "AiNode", BuiltIn = true)]
    public partial class AiNode
    {
        /// <summary>Called when the node starts. By default it calls <see cref="Update"/>.</summary>
        public virtual AiStatus Start(World world, in AiCall call) => Update(world, call);

        /// <summary>Called in each tick after one in which the action answered <see cref="AiStatus.Running"/>.</summary>
        public virtual AiStatus Update(World world, in AiCall call) => throw Lacks(this, nameof(Update));

        /// <summary>Called when the action is interrupted before it has ended. Its entity may be gone.</summary>
        public virtual void Abort(World world, in AiCall call)
        {
        }

        internal static TickstoneException Lacks(object subject, string method) =>
            new TickstoneException(ErrorKind.InvalidState, $"A brain has called '{subject.GetType().Name}', which must override {method}.");
    }

    /// <summary>Something that holds or does not. Derive an [AssetData] class from it to add a kind.</summary>
    [AssetData(Name = "AiCondition", BuiltIn = true)]
    public partial class AiCondition
    {
        /// <summary>Whether it holds. One node asks at most once in a tick for an entity and a target.</summary>
        public virtual bool Holds(World world, in AiCall call) => throw AiNode.Lacks(this, nameof(Holds));
    }

    /// <summary>A number for a utility choice to consider. Derive an [AssetData] class from it to add a kind.</summary>
    [AssetData(Name = "AiInput", BuiltIn = true)]
    public partial class AiInput
    {
        /// <summary>The number. One node asks at most once in a tick for an entity and a target.</summary>
        public virtual float Measure(World world, in AiCall call) => throw AiNode.Lacks(this, nameof(Measure));
    }

    /// <summary>A member of an action, condition or input for which a file gives a constant, a key or a parameter. A load checks the name.</summary>
    [AssetData(Name = "AiValue", BuiltIn = true)]
    public partial class AiValue
    {
        internal AssetId Id { get; set; }

        /// <summary>What it is now, for the entity of a call.</summary>
        public unsafe KeyValue Get(World world, AiCall call)
        {
            KeyValue value;
            Errors.Check(Native.tks_ai_value_get(world.Handle, (TksAiCall*)&call, Id.Value, (TksKeyValue*)&value));
            return value;
        }

        /// <summary>Writes the key that it names.</summary>
        public unsafe void Set(World world, AiCall call, KeyValue value) =>
            Errors.Check(Native.tks_ai_value_set(world.Handle, (TksAiCall*)&call, Id.Value, (TksKeyValue*)&value));
    }
}

#nullable enable
using Tickstone;

// A resource has a Position, and exactly one of Falling, Stacked and Carried is enabled.
namespace Bees
{
    /// <summary>Marks a resource, whatever its state.</summary>
    [Component]
    public partial struct Resource
    {
    }

    /// <summary>The resource is dropping straight down.</summary>
    [Component(Storage.Toggle)]
    public partial struct Falling
    {
        public float Speed;
    }

    /// <summary>The resource rests on a tile, and costs no system any time but the one that draws it.</summary>
    [Component(Storage.Toggle)]
    public partial struct Stacked
    {
    }

    /// <summary>The resource hangs below a bee.</summary>
    [Component(Storage.Toggle)]
    public partial struct Carried
    {
        public Entity Bee;
    }

    /// <summary>A square metre of the floor.</summary>
    [Component]
    public partial struct Tile
    {
        /// <summary>Which one it is, as <see cref="Field.TileUnder"/> counts them.</summary>
        public int Index;
    }

    /// <summary>An element of a tile's stack, which runs from the floor up.</summary>
    [Buffer]
    public partial struct Layer
    {
        public Entity Resource;
    }
}

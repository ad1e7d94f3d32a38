#nullable enable
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>Which ground a query may use, and at what cost. Make one and keep it; threads may share it while none changes it.</summary>
    public sealed unsafe class NavFilter
    {
        private TksNavFilter native = new TksNavFilter { size = (uint)sizeof(TksNavFilter) };

        /// <summary>A bit for each area type that counts as a wall.</summary>
        public uint ExcludedAreas { get => native.excluded_areas; set => native.excluded_areas = value; }

        /// <summary>Asks for a path to the nearest point that can be reached, when the goal cannot. That takes a search.</summary>
        public bool AcceptsPartial { get => native.flags != 0; set => native.flags = value ? Native.TKS_NAV_ACCEPT_PARTIAL : 0; }

        /// <summary>How far sideways from a given point the mesh may be. Zero means the agent's height.</summary>
        public float ReachSideways { get => native.reach_sideways; set => native.reach_sideways = value; }

        /// <summary>How far above or below. Zero means twice the agent's height.</summary>
        public float ReachVertically { get => native.reach_vertically; set => native.reach_vertically = value; }

        internal static NavFilter Default { get; } = new NavFilter();

        internal ref TksNavFilter Desc => ref native;

        /// <summary>Sets the cost of a unit of length in an area type, from 0.001 to 1,000,000. Zero restores the default of 1.</summary>
        public NavFilter SetCost(int area, float cost)
        {
            native.costs[(uint)area < Native.TKS_NAV_AREA_TYPES ? area : throw Errors.Index(area, (int)Native.TKS_NAV_AREA_TYPES)] = cost;
            return this;
        }
    }
}

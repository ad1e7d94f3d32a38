#nullable enable
using System;
using System.Runtime.InteropServices;
using UnityEngine;

namespace Tickstone.Engine
{
    /// <summary>Draws one mesh many times with GPU instancing, and no GameObjects. Add a frame's instances, then flush.</summary>
    public sealed class InstanceDrawer
    {
        /// <summary>The most that Unity draws at once with a shader that needs each matrix's inverse too.</summary>
        private const int InstancesPerCall = 511;

        private readonly Matrix4x4[] matrices = new Matrix4x4[InstancesPerCall];
        private readonly Mesh mesh;
        private readonly RenderParams parameters;
        private int count;

        /// <summary>The material must have GPU instancing enabled.</summary>
        public InstanceDrawer(Mesh mesh, Material material)
        {
            if (mesh == null || material == null || !material.enableInstancing)
            {
                throw new ArgumentException("Drawing instances needs a mesh, and a material that has GPU instancing enabled.");
            }

            (this.mesh, parameters) = (mesh, new RenderParams(material));
        }

        /// <summary>Adds an instance.</summary>
        public void Add(in Matrix4x4 matrix)
        {
            matrices[count++] = matrix;
            if (count == matrices.Length)
            {
                Flush();
            }
        }

        /// <summary>Adds an instance from engine-free code. The two types of matrix have one layout in memory.</summary>
        public void Add(System.Numerics.Matrix4x4 matrix) => Add(MemoryMarshal.Cast<System.Numerics.Matrix4x4, Matrix4x4>(MemoryMarshal.CreateSpan(ref matrix, 1))[0]);

        /// <summary>Adds an instance for each of a query's entities that has a <see cref="DisplayPose"/>, or else a position.</summary>
        public void Add(Query query, Vector3 scale)
        {
            foreach (Batch batch in query.Read<Position>().ReadOptional<Rotation>().ReadOptional<DisplayPose>())
            {
                ReadOnlySpan<Position> positions = batch.Read<Position>();
                ReadOnlySpan<Rotation> rotations = batch.Read<Rotation>();
                ReadOnlySpan<DisplayPose> poses = batch.Read<DisplayPose>();
                for (int row = 0; row < positions.Length; row++)
                {
                    Quat rotation = !poses.IsEmpty ? poses[row].Rotation : !rotations.IsEmpty ? rotations[row].Value : Quat.Identity;
                    Add(Matrix4x4.TRS((poses.IsEmpty ? positions[row].Value : poses[row].Position).ToUnity(), rotation.ToUnity().normalized, scale));
                }
            }
        }

        /// <summary>Draws what has been added, for this frame.</summary>
        public void Flush()
        {
            int instances = count;
            count = 0;
            if (instances > 0 && SystemInfo.supportsInstancing)
            {
                Graphics.RenderMeshInstanced(parameters, mesh, 0, matrices, instances);
            }
        }
    }
}

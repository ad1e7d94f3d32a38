#nullable enable
using System;
using System.Linq;
using Tickstone.Hosting;
using UnityEngine;

namespace Tickstone.Engine
{
    /// <summary>Drives a view's Animator from its entity's <see cref="AnimatorParameters"/>, which the entity's replicator must list.</summary>
    [AddComponentMenu("Tickstone/Replicated Animator"), RequireComponent(typeof(Animator))]
    public sealed class ReplicatedAnimator : ComponentAuthoring
    {
        /// <summary>Whether the server's Animator is the source of the parameters, in place of gameplay code. The server's world must be the one shown.</summary>
        [Tooltip("Off: gameplay code sets AnimatorParameters. On: scripts set the server's Animator, and call SetTrigger here for triggers.")]
        public bool CopiesServerAnimator;

        private Animator animator = null!;
        private EntityLink link = null!;
        private AnimatorMirror? mirror;
        private RuntimeAnimatorController? controller;
        private (int Hash, AnimatorKind Kind)[] parameters = null!;
        private Action<int, double> set = null!;
        private Func<int, double> get = null!;

        /// <summary>On the server, fires a trigger for every player. Elsewhere it does nothing.</summary>
        public void SetTrigger(string trigger)
        {
            if (link != null && link.TryGet(out AnimatorParameters _) && link.World!.IsAuthority)
            {
                link.World.Get<AnimatorParameters>(link.Entity).SetTrigger(trigger);
            }
        }

        /// <inheritdoc/>
        public override void AddTo(World world, Entity entity) => world.Add<AnimatorParameters>(entity);

        private void OnEnable()
        {
            (animator, link, set, get) = (GetComponent<Animator>(), GetComponentInParent<EntityLink>(), Set, Get);
            mirror?.Reset();
        }

        // Parameters that are set here take effect in the next frame's animation.
        private void LateUpdate()
        {
            if (link == null || !link.TryGet(out AnimatorParameters state) || !animator.isInitialized)
            {
                return;
            }

            if (mirror == null || controller != animator.runtimeAnimatorController)
            {
                (mirror, controller) = (CreateMirror(), animator.runtimeAnimatorController);
            }

            if (CopiesServerAnimator && link.World!.IsAuthority)
            {
                mirror.Capture(ref state, get);
                link.World.Set(link.Entity, state);
            }

            mirror.Apply(state, set);
        }

        private AnimatorMirror CreateMirror()
        {
            (string Name, AnimatorKind Kind)[] found = animator.parameters.Where(parameter => !animator.IsParameterControlledByCurve(parameter.nameHash))
                .Select(parameter => (parameter.name, parameter.type switch
                {
                    AnimatorControllerParameterType.Float => AnimatorKind.Float,
                    AnimatorControllerParameterType.Int => AnimatorKind.Integer,
                    AnimatorControllerParameterType.Bool => AnimatorKind.Bool,
                    _ => AnimatorKind.Trigger,
                })).ToArray();
            parameters = found.Select(parameter => (Animator.StringToHash(parameter.Name), parameter.Kind)).ToArray();
            return new AnimatorMirror(found);
        }

        private double Get(int index) => parameters[index].Kind switch
        {
            AnimatorKind.Float => animator.GetFloat(parameters[index].Hash),
            AnimatorKind.Integer => (double)animator.GetInteger(parameters[index].Hash),
            _ => animator.GetBool(parameters[index].Hash) ? 1 : 0,
        };

        private void Set(int index, double value)
        {
            (int hash, AnimatorKind kind) = parameters[index];
            switch (kind)
            {
                case AnimatorKind.Float:
                    animator.SetFloat(hash, (float)value);
                    break;
                case AnimatorKind.Integer:
                    animator.SetInteger(hash, (int)value);
                    break;
                case AnimatorKind.Bool:
                    animator.SetBool(hash, value != 0);
                    break;
                default:
                    animator.SetTrigger(hash);
                    break;
            }
        }
    }
}

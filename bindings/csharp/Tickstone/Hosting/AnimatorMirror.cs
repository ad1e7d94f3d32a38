#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Tickstone.Hosting
{
    /// <summary>The type of an animator's parameter.</summary>
    public enum AnimatorKind
    {
        /// <summary>A float.</summary>
        Float,

        /// <summary>An integer.</summary>
        Integer,

        /// <summary>Zero or one.</summary>
        Bool,

        /// <summary>It has no value, and setting it fires it.</summary>
        Trigger,
    }

    /// <summary>Keeps an engine's animator and an entity's <see cref="AnimatorParameters"/> alike. Parameters are named by their index.</summary>
    public sealed class AnimatorMirror
    {
        private readonly (uint Key, AnimatorKind Kind)[] parameters;
        private readonly int?[] applied;
        private bool isFollowing;

        /// <summary>Takes the animator's parameters.</summary>
        public AnimatorMirror(IEnumerable<(string Name, AnimatorKind Kind)> parameters)
        {
            this.parameters = parameters.Select(parameter => (AnimatorParameters.KeyOf(parameter.Name), parameter.Kind)).ToArray();
            applied = new int?[this.parameters.Length];
        }

        /// <summary>Starts on another entity, whose earlier triggers will not fire.</summary>
        public void Reset()
        {
            Array.Clear(applied, 0, applied.Length);
            isFollowing = false;
        }

        /// <summary>Calls <paramref name="set"/> for each parameter that has changed, and each trigger that has fired, since the last call.</summary>
        public void Apply(in AnimatorParameters state, Action<int, double> set)
        {
            _ = set ?? throw new ArgumentNullException(nameof(set));
            for (int index = 0; index < parameters.Length; index++)
            {
                (uint key, AnimatorKind kind) = parameters[index];
                (int? before, int? now) = (applied[index], state.Find(key));
                applied[index] = now;

                // A count falls when a predicted trigger was not the server's. That one has played, and the next must too.
                if (now is int value && (kind == AnimatorKind.Trigger ? isFollowing && unchecked(value - (before ?? 0)) > 0 : value != before))
                {
                    set(index, kind == AnimatorKind.Float ? (double)value / AnimatorParameters.StepsPerUnit : value);
                }
            }

            isFollowing = true;
        }

        /// <summary>Copies every parameter but the triggers from the animator.</summary>
        public void Capture(ref AnimatorParameters state, Func<int, double> get)
        {
            _ = get ?? throw new ArgumentNullException(nameof(get));
            for (int index = 0; index < parameters.Length; index++)
            {
                (uint key, AnimatorKind kind) = parameters[index];
                if (kind != AnimatorKind.Trigger)
                {
                    int value = AnimatorParameters.Round(get(index) * (kind == AnimatorKind.Float ? AnimatorParameters.StepsPerUnit : 1));
                    state.Set(key, value);
                    applied[index] = value;
                }
            }
        }
    }
}

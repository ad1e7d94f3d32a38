using System;

namespace Demos
{
    /// <summary>A fault in what the user asked for. Its message is all that they are shown.</summary>
    internal sealed class InputException : Exception
    {
        public InputException(string message)
            : base(message)
        {
        }
    }
}

#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Tickstone.Hosting
{
    /// <summary>What a <see cref="Session"/> starts.</summary>
    public enum SessionMode
    {
        /// <summary>One player, and no socket.</summary>
        Offline,

        /// <summary>A server with a player of its own.</summary>
        Host,

        /// <summary>A dedicated server.</summary>
        Server,

        /// <summary>A client of a server elsewhere.</summary>
        Client,
    }

    /// <summary>How a <see cref="Session"/> runs.</summary>
    public sealed class SessionOptions
    {
        private const int MostLocalClients = 64;

        /// <summary>What it starts.</summary>
        public SessionMode Mode { get; set; }

        /// <summary>How many clients to run in this process, beside a host or a server. Other modes have none.</summary>
        public int LocalClients { get; set; }

        /// <summary>For each of its worlds.</summary>
        public WorldOptions World { get; } = new WorldOptions();

        /// <summary>For a host or a server. A host's player has the id 1 unless this gives another.</summary>
        public ServerOptions Server { get; } = new ServerOptions();

        /// <summary>For a client. Local clients take all but the address, the id and the way in from it.</summary>
        public ClientOptions Client { get; } = new ClientOptions();

        /// <summary>Called with each new world before it joins the game, such as to add systems.</summary>
        public Action<World>? Prepare { get; set; }

        /// <summary>
        /// Lets a command line choose the mode, with <c>--server [ADDRESS]</c>, <c>--host [ADDRESS]</c> or <c>--connect [ADDRESS]</c>.
        /// One of these also ends the local clients. Other arguments are passed over.
        /// </summary>
        public void ReadArguments(IReadOnlyList<string> arguments)
        {
            _ = arguments ?? throw new ArgumentNullException(nameof(arguments));
            for (int index = 0; index < arguments.Count; index++)
            {
                string[] parts = arguments[index].Split('=', 2);
                SessionMode? mode = parts[0] switch
                {
                    "--server" => SessionMode.Server,
                    "--host" => SessionMode.Host,
                    "--connect" => SessionMode.Client,
                    _ => null,
                };
                if (mode == null)
                {
                    continue;
                }

                (Mode, LocalClients) = (mode.Value, 0);
                string? address = parts.Length == 2 ? parts[1] : arguments.ElementAtOrDefault(index + 1);
                if (address?.StartsWith('-') == false)
                {
                    Server.Address = Client.Address = address;
                }
            }
        }

        internal int CountLocalClients() => Mode is not (SessionMode.Host or SessionMode.Server) ? 0
            : LocalClients is >= 0 and <= MostLocalClients ? LocalClients
            : throw new TickstoneException(ErrorKind.InvalidArgument, $"SessionOptions.LocalClients is {LocalClients}, but must be from 0 to {MostLocalClients}.");

        internal ServerOptions ServerOptions()
        {
            var options = (ServerOptions)Server.Copy();
            options.LocalPlayer = Mode == SessionMode.Host ? Math.Max(Server.LocalPlayer, 1) : 0;
            return options;
        }

        internal ClientOptions LocalClientOptions(int port, ulong id)
        {
            string host = Server.Address?.Substring(0, Math.Max(Server.Address.LastIndexOf(':'), 0)) ?? "";
            var options = (ClientOptions)Client.Copy();
            options.Address = $"{(host is "0.0.0.0" or "[::]" ? "127.0.0.1" : host)}:{port}";
            options.Token = Server.OpenForDevelopment ? null : ConnectToken.Generate(Server.Key!, id, serverId: Server.ServerId);
            (options.OpenForDevelopment, options.GameVersion, options.ClientId) = (Server.OpenForDevelopment, Server.GameVersion, id);
            return options;
        }
    }
}

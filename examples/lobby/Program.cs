using System;
using System.Globalization;
using System.IO;
using System.Threading.Tasks;
using Tickstone;

namespace Lobby
{
    internal static class Program
    {
        private const string Usage = @"A game's back end behind ASP.NET Core, on loopback. It plays a short tour, and shows what each request loaded.

Usage: cargo xtask demo lobby [OPTIONS]

  --database D   An SQLite file or a postgresql:// URL (default: a temporary file)
  --serve PORT   Instead of the tour, answer requests until Ctrl+C or for an hour. Port 0 takes any

Exit code: 0 if every answer was right, 1 if one was not, 2 for bad input.";

        private static async Task<int> Main(string[] arguments)
        {
            string? database = null;
            int? port = null;
            for (int index = 0; index < arguments.Length; index += 2)
            {
                switch (arguments[index], index + 1 < arguments.Length ? arguments[index + 1] : null)
                {
                    case ("--database", string value):
                        database = value;
                        break;
                    case ("--serve", string value) when ushort.TryParse(value, CultureInfo.InvariantCulture, out ushort number):
                        port = number;
                        break;
                    case ("--help" or "-h", _):
                        Console.WriteLine(Usage);
                        return 0;
                    case ("--database" or "--serve", _):
                        return Refuse($"{arguments[index]} needs {(arguments[index] == "--serve" ? "a port from 0 to 65535" : "a file or a URL")}");
                    default:
                        return Refuse($"there is no option {arguments[index]}; try --help");
                }
            }

            DirectoryInfo scratch = Directory.CreateTempSubdirectory("lobby-");
            try
            {
                string chosen = database ?? Path.Combine(scratch.FullName, "lobby.db");
                if (port == null)
                {
                    return await Tour.Run(chosen, isNew: database == null) ? 0 : 1;
                }

                await LobbyServer.Run(chosen, port.Value, (server, interrupted) =>
                {
                    Console.WriteLine($"Try: curl -X POST {server}players/ada");
                    return Task.WhenAny(interrupted, Task.Delay(TimeSpan.FromHours(1)));
                });
                return 0;
            }
            catch (Exception fault) when (fault is TickstoneException or IOException)
            {
                return Refuse(fault.Message);
            }
            finally
            {
                scratch.Delete(recursive: true);
            }
        }

        private static int Refuse(string cause)
        {
            Console.Error.WriteLine($"error: {cause}");
            return 2;
        }
    }
}

using System;
using System.Linq;
using System.Net;
using System.Net.Http;
using System.Text.Json.Nodes;
using System.Threading.Tasks;

namespace Lobby
{
    /// <summary>Plays two players over HTTP, prints what each request loaded, and checks each answer.</summary>
    internal sealed class Tour
    {
        private readonly HttpClient client;
        private int surprises;

        private Tour(HttpClient client) => this.client = client;

        /// <summary>Returns whether every answer was the expected one.</summary>
        public static async Task<bool> Run(string database, bool isNew)
        {
            // A database that is kept has the players of earlier tours.
            string suffix = isNew ? "" : $"-{Guid.NewGuid().ToString()[..6]}";
            string ada = "ada" + suffix, bo = "bo" + suffix, guild = "owls" + suffix, order = "order-1" + suffix;
            using var client = new HttpClient(new SocketsHttpHandler { UseProxy = false });
            var tour = new Tour(client);

            await LobbyServer.Run(database, port: 0, async (server, _) =>
            {
                Console.WriteLine($"The lobby is at {server}");
                await tour.Ask(server, $"POST /players/{ada}", "20");
                await tour.Ask(server, $"POST /players/{bo}", "20");
            });
            await LobbyServer.Run(database, port: 0, async (server, _) =>
            {
                Console.WriteLine($"\nIt has restarted at {server}, with nothing in memory");
                await tour.Ask(server, $"GET /players/{ada}/weapons", "[]");
                await tour.Ask(server, $"POST /players/{ada}/weapons/sword", "15", id: order);
                await tour.Ask(server, $"POST /players/{ada}/weapons/sword", "15", id: order);
                await tour.Ask(server, $"POST /players/{ada}/trades/{bo}?weapon=sword&price=99", refusal: HttpStatusCode.Conflict);
                await tour.Ask(server, $"POST /players/{ada}/trades/{bo}?weapon=sword&price=8", "23");
                await tour.Ask(server, $"GET /players/{bo}/weapons", "[\"sword\"]");
                await tour.Ask(server, $"POST /players/{bo}/donations/{guild}?gold=12", "12");
                await tour.Ask(server, $"POST /players/{bo}/weapons/bow", refusal: HttpStatusCode.Conflict);
                await tour.Ask(server, $"GET /players/nobody{suffix}/weapons", refusal: HttpStatusCode.NotFound);
                Console.WriteLine($"\nGET /stats\n    {await client.GetStringAsync(new Uri(server, "/stats"))}");
            });
            return tour.surprises == 0;
        }

        private async Task Ask(Uri server, string line, string? expected = null, HttpStatusCode? refusal = null, string? id = null)
        {
            string[] parts = line.Split(' ');
            using var request = new HttpRequestMessage(new HttpMethod(parts[0]), new Uri(server, parts[1]));
            if (id != null)
            {
                request.Headers.Add(Api.IdHeader, id);
            }

            using HttpResponseMessage response = await client.SendAsync(request);
            JsonNode body = JsonNode.Parse(await response.Content.ReadAsStringAsync())!;
            string? result = body["result"]?.ToJsonString();
            string loaded = string.Join(", ", body["loaded"]!.AsArray().Select(name => (string?)name).DefaultIfEmpty("nothing"));
            string answer = $"{(int)response.StatusCode} {result ?? (string?)body["error"]}{((bool?)body["repeat"] == true ? " (a repeat)" : "")}";
            Console.WriteLine($"\n{line}{(id == null ? "" : $"  ({Api.IdHeader}: {id})")}\n    {answer,-44} loaded {loaded}");
            if (response.StatusCode != (refusal ?? HttpStatusCode.OK) || result != expected)
            {
                Console.WriteLine($"    WRONG: it should be {expected ?? refusal.ToString()}");
                surprises++;
            }
        }
    }
}

using System.Linq;
using System.Threading.Tasks;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Http;
using Microsoft.AspNetCore.Routing;
using Tickstone;

namespace Lobby
{
    /// <summary>The routes. A real game would take the player from a login, and not from the path.</summary>
    internal static class Api
    {
        public const string IdHeader = "Idempotency-Key";

        public static void Map(IEndpointRouteBuilder routes, Service service)
        {
            routes.MapPost("/players/{player}", (HttpRequest http, string player, string? name) =>
                Answer(http, new CreatePlayer(name ?? player), player));
            routes.MapPost("/players/{player}/weapons/{weapon}", (HttpRequest http, string player, string weapon) =>
                Answer(http, new BuyWeapon(weapon), player));
            routes.MapGet("/players/{player}/weapons", (HttpRequest http, string player) =>
                Answer(http, new ListWeapons(), player));
            routes.MapPost("/players/{seller}/trades/{buyer}", (HttpRequest http, string seller, string buyer, string weapon, int price) =>
                Answer(http, new Trade(weapon, price), seller, buyer));
            routes.MapPost("/players/{player}/donations/{guild}", (HttpRequest http, string player, string guild, int gold) =>
                Answer(http, new Donate(gold), player, $"guild/{guild}"));
            routes.MapGet("/stats", () => service.Stats);

            async Task<IResult> Answer<T>(HttpRequest http, IServiceSystem<T> request, params ServiceKey[] keys)
            {
                ServiceReply<T> reply = await service.TryCall(request, new CallOptions { Id = http.Headers[IdHeader] }, keys);
                string[] loaded = reply.Loaded.Select(component => component.ToString()).ToArray();
                return reply.Status == ReplyStatus.Done
                    ? Results.Json(new { result = reply.Value, repeat = reply.IsRepeat, loaded })
                    : Results.Json(new { error = reply.Message, loaded }, statusCode: CodeOf(reply));
            }
        }

        private static int CodeOf(ServiceReply reply) => reply.Status switch
        {
            ReplyStatus.Failed => reply.Fault is RuleException ? StatusCodes.Status409Conflict : StatusCodes.Status500InternalServerError,
            ReplyStatus.Missing => StatusCodes.Status404NotFound,
            ReplyStatus.Invalid => StatusCodes.Status400BadRequest,
            _ => StatusCodes.Status503ServiceUnavailable,
        };
    }
}

using System;
using System.Linq;
using System.Net;
using System.Threading.Tasks;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Hosting;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Hosting;
using Tickstone;

namespace Lobby
{
    /// <summary>A service behind a web server on loopback.</summary>
    internal static class LobbyServer
    {
        /// <summary>Serves until <paramref name="use"/> ends. That is given the address, and a task that ends at Ctrl+C.</summary>
        public static async Task Run(string database, int port, Func<Uri, Task, Task> use)
        {
            using var service = new Service(database);

            // The empty builder reads no settings that could make it listen elsewhere.
            WebApplicationBuilder builder = WebApplication.CreateEmptyBuilder(new WebApplicationOptions());
            builder.WebHost.UseKestrelCore().ConfigureKestrel(kestrel => kestrel.Listen(IPAddress.Loopback, port));
            builder.Services.AddRoutingCore();
            await using WebApplication app = builder.Build();
            Api.Map(app, service);
            await app.StartAsync();
            await use(new Uri(app.Urls.Single()), app.WaitForShutdownAsync());
            await app.StopAsync();
        }
    }
}

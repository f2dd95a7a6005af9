using System.Reflection;
using Ambit;
using static Checks.Expect;

namespace Checks
{
    /// <summary>The Unity package's view, over the stand-ins of UnityStandIns.cs.</summary>
    internal static class UnityView
    {
        public static void AHandlerMayConnectAgain(string clients)
        {
            Client Hopeless() => new(Tokens.Make(Tokens.GenerateKey(), clients, new() { Player = 98 }),
                new() { ConnectTimeoutSeconds = 0.2, AskForTokens = false, Resume = false });
            var view = new AmbitView();
            void Call(string message) => typeof(AmbitView).GetMethod(message, BindingFlags.NonPublic | BindingFlags.Instance)!.Invoke(view, null);
            Client first = view.Client = Hopeless();
            Client? second = null;
            view.Received += e => view.Client = e.Type == ClientEventType.Closed ? second ??= Hopeless() : view.Client;
            while (second == null && view.Client == first)
            {
                first.Wait(System.TimeSpan.FromMilliseconds(20));
                Call("Update");
            }
            True(second != null && view.Client == second && second.State == ClientState.Connecting);
            Call("OnDestroy");
            foreach (Client client in new[] { first, second! })
                Throws<System.ObjectDisposedException>(client.Poll, "Client");
        }
    }
}

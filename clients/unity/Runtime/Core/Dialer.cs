using System;
using System.Collections.Generic;
using System.Linq;
using System.Net.Sockets;
using System.Text.RegularExpressions;
using System.Threading;

namespace HoloVoice
{
    /// <summary>A thread that finds the server, decides whether to trust it, and connects again after each loss.</summary>
    internal sealed class Dialer : IDisposable
    {
        const int FirstRetryMs = 100, LastRetryMs = 1000, RefusedRetryMs = 3000;

        static readonly string[] Hopeless = { "unauthorized", "unsupported_protocol", "bad_message", "hello_required" };

        readonly ClientOptions options;
        readonly Inbox inbox;
        readonly AutoResetEvent changed = new AutoResetEvent(false);
        readonly (Uri Address, string Fingerprint) given;
        volatile Link link;
        string code;
        volatile bool isDisposed;
        bool hasSeenStranger;

        public Dialer(ClientOptions options, Inbox inbox)
        {
            (this.options, this.inbox) = (options, inbox);
            given = string.IsNullOrWhiteSpace(options.Address) ? default : Parse(options.Address);
            new Thread(Run) { IsBackground = true, Name = "HoloVoice receive" }.Start();
        }

        public void Pair(string pairingCode)
        {
            Volatile.Write(ref code, pairingCode);
            Restart("pairing");
        }

        public void Restart(string why)
        {
            changed.Set();
            link?.End(why);
        }

        public void Dispose()
        {
            isDisposed = true;
            Restart("closed");
        }

        static (Uri, string) Parse(string text)
        {
            Match parts = Regex.Match(
                text.Trim(), @"^(?:(?:ws|http)(s)?://)?(\[[^\]]+\]|[^:/#]+)(:\d+)?(?:/(?:v1)?)?(?:#sha256=([0-9a-f]{64}))?$", RegexOptions.IgnoreCase);
            bool isLocal = Regex.IsMatch(parts.Groups[2].Value, @"^(localhost|127(\.\d+){3}|\[::1\])$", RegexOptions.IgnoreCase);
            bool isPinned = parts.Groups[4].Success, isSecure = text.Contains("://") ? parts.Groups[1].Success : isPinned || !isLocal;
            string url = $"ws{(isSecure ? "s" : "")}://{parts.Groups[2]}{(parts.Groups[3].Success ? parts.Groups[3].Value : $":{Discovery.Port}")}/v1";
            if (parts.Success && (isSecure || !isPinned) && Uri.TryCreate(url, UriKind.Absolute, out Uri address))
            {
                return (address, isPinned ? parts.Groups[4].Value.ToLowerInvariant() : null);
            }
            throw new ArgumentException($"\"{text}\" is not a server's address, such as ws://127.0.0.1:{Discovery.Port}/v1");
        }

        void Run()
        {
            var random = new Random();
            for (int retryMs = FirstRetryMs; !isDisposed; retryMs = Math.Min(2 * retryMs, LastRetryMs))
            {
                Status status = TryAll(out int waitMs);
                if (link != null && link.WasWelcome) retryMs = FirstRetryMs;
                inbox.Put(new Arrival { Status = status });
                if (status.State != ConnectionState.Refused) changed.WaitOne(waitMs + random.Next(retryMs / 2, retryMs));
                else changed.WaitOne(given.Address == null ? RefusedRetryMs : Timeout.Infinite); // another server may turn up
                while (!inbox.IsEmpty && !isDisposed) Thread.Sleep(10); // an app that is paused needs no connection
            }
        }

        Status TryAll(out int waitMs)
        {
            var status = new Status(ConnectionState.Lost, "not_found", "no server answers on this network; start one with `holovoice serve --lan`");
            string offered = Volatile.Read(ref code);
            (waitMs, link, hasSeenStranger) = (0, null, false);
            foreach ((Uri address, string fingerprint) in Candidates(offered != null))
            {
                var check = new CertificateCheck(fingerprint, trustsFirst: offered != null);
                link = new Link(inbox, options.LostAfter);
                if (isDisposed) break;
                string cause = link.Run(address, check, Hello(fingerprint, offered), welcome => Welcome(welcome, address, check.Seen));
                string refusal = link.Refusal?.Text("code");
                waitMs = (int)Math.Min(600_000, link.Refusal?.Whole("retry_after_ms") ?? 0);
                if (check.HasFailed) status = new Status(ConnectionState.Lost, "certificate", $"{address.Authority} has an unknown certificate; pair with it");
                else if (refusal != null) status = new Status(Hopeless.Contains(refusal) ? ConnectionState.Refused : ConnectionState.Lost, refusal, cause);
                else if (link.WasWelcome || given.Address != null) status = new Status(ConnectionState.Lost, null, cause);
                if (link.WasWelcome) return status;
            }
            if (status.State == ConnectionState.Refused) Interlocked.CompareExchange(ref code, null, offered); // a wrong code is tried once
            if (status.Code == "not_found" && hasSeenStranger)
            {
                return new Status(ConnectionState.Lost, "certificate", "the paired server is not here, but another is; pair with that, or wait");
            }
            return status;
        }

        IEnumerable<(Uri, string)> Candidates(bool isPairing)
        {
            string pinned = given.Fingerprint ?? (isPairing ? null : options.Pairing?.Fingerprint);
            if (given.Address != null)
            {
                yield return (given.Address, given.Address.Scheme == "wss" ? pinned : null);
                yield break;
            }
            if (options.TriesThisMachine) yield return (new Uri($"ws://127.0.0.1:{Discovery.Port}/v1"), null);
            if (pinned != null && Uri.TryCreate(options.Pairing.Address, UriKind.Absolute, out Uri last) && last.Scheme == "wss") yield return (last, pinned);
            foreach ((Uri address, string claimed) in Found())
            {
                if (pinned == null || claimed == pinned) yield return (address, claimed);
                else hasSeenStranger = true;
            }
        }

        List<(Uri, string)> Found()
        {
            try { return Discovery.Find(options.DiscoveryTargets); }
            catch (SocketException) { return new List<(Uri, string)>(); } // there is no network
        }

        // A token goes only to the certificate that it came with, or to an address that the app named.
        byte[] Hello(string fingerprint, string offered)
        {
            bool isPaired = offered == null && fingerprint != null && fingerprint == options.Pairing?.Fingerprint;
            string token = isPaired ? options.Pairing.Token : null;
            if (string.IsNullOrEmpty(token)) token = given.Address == null || string.IsNullOrEmpty(options.Token) ? null : options.Token;
            return new JsonWriter().Begin("hello").Add("protocol", 1)
                .Open("audio", '{').Add("rate", options.SampleRate).Add("channels", 1).Add("format", "s16le").Close('}')
                .Add("token", token).Add("code", offered).Add("label", options.Label)
                .Add("local_renderer", options.IsLocalRenderer ? true : (bool?)null)
                .Add("clock_sync", true).Add("heartbeat_ms", Link.HeartbeatMs).End().ToArray();
        }

        Pairing Welcome(Message welcome, Uri address, string fingerprint)
        {
            Pairing old = options.Pairing;
            bool wasPairing = code != null, hasMoved = fingerprint == old?.Fingerprint && address.AbsoluteUri != old?.Address;
            code = null;
            if (fingerprint == null || !(wasPairing || hasMoved)) return null;
            return options.Pairing = new Pairing(address.AbsoluteUri, fingerprint, wasPairing ? welcome.Text("token") : old.Token);
        }
    }
}

#nullable enable
using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using Tickstone.CodeGen;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>A request under way. Its payload never leaves C#: the native library knows only its tag.</summary>
    internal abstract class ServiceCall
    {
        /// <summary>Runs its system, and commits or fails the work.</summary>
        public virtual void Run(in TksWork work) => ServiceWork.Fail(work.handle, "The request has no system.");

        public abstract void Finish(in TksWork work);

        public abstract void Refuse(ReplyStatus status, string message);
    }

    internal abstract class ServiceCall<T> : ServiceCall
    {
        // The caller's code must not run on the service's threads, where it would hold up systems.
        private readonly TaskCompletionSource<ServiceReply<T>> completion = new TaskCompletionSource<ServiceReply<T>>(TaskCreationOptions.RunContinuationsAsynchronously);
        private readonly ServiceKey[] keys;

        protected ServiceCall(ServiceKey[] keys, IReadOnlyList<ServiceAccess> accesses) => (this.keys, Accesses) = (keys, accesses);

        public Task<ServiceReply<T>> Reply => completion.Task;

        protected IReadOnlyList<ServiceAccess> Accesses { get; }

        public override void Finish(in TksWork work)
        {
            var reply = new ServiceReply<T> { Status = (ReplyStatus)work.status, Message = NativeArena.Read(work.text), IsRepeat = work.is_repeat != 0 };
            var loaded = new List<KeyedComponent>();
            for (ulong rest = work.loaded; rest != 0; rest &= rest - 1)
            {
                loaded.Add(ComponentOf(Raw.LowestBit(rest)));
            }

            reply.Loaded = loaded;
            reply.Missing = reply.Status == ReplyStatus.Missing ? ComponentOf((int)work.slot) : (KeyedComponent?)null;
            try
            {
                Complete(reply, work);
            }
            catch (Exception fault)
            {
                (reply.Status, reply.Message, reply.Fault) = (ReplyStatus.Unavailable, fault.Message, fault);
            }

            completion.TrySetResult(reply);
        }

        public override void Refuse(ReplyStatus status, string message) => completion.TrySetResult(new ServiceReply<T> { Status = status, Message = message });

        /// <summary>Adds what only this kind of request knows.</summary>
        protected abstract void Complete(ServiceReply<T> reply, in TksWork work);

        private KeyedComponent ComponentOf(int slot) => new KeyedComponent(keys[Accesses[slot].Key], Accesses[slot].Type);
    }

    internal sealed class SystemCall<T> : ServiceCall<T>
    {
        private readonly IServiceSystem<T> request;
        private readonly ServiceSystemType<T> system;
        private readonly bool hasId;
        private T result = default!;
        private Exception? fault;

        /// <summary>What the fault means: it may have come before the system, from it, or after it.</summary>
        private ReplyStatus failure;

        public SystemCall(IServiceSystem<T> request, ServiceSystemType<T> system, ServiceKey[] keys, bool hasId)
            : base(keys, system.Accesses) => (this.request, this.system, this.hasId) = (request, system, hasId);

        public override void Run(in TksWork work)
        {
            try
            {
                failure = ReplyStatus.Unavailable;
                var job = new ServiceJob(work, Accesses);
                failure = ReplyStatus.Failed;
                result = request.Run(job);
                failure = ReplyStatus.Invalid;
                job.WriteChanges();
                Errors.Check(ServiceWork.Commit(work.handle, hasId && system.Reply != null ? StoredTree.Save(system.Reply, ref result) : null));
            }
            catch (Exception thrown)
            {
                fault = thrown;
                ServiceWork.Fail(work.handle, thrown.Message);
            }
        }

        protected override void Complete(ServiceReply<T> reply, in TksWork work)
        {
            if (reply.Status == ReplyStatus.Failed)
            {
                (reply.Status, reply.Fault) = (failure, fault);
            }

            reply.Value = reply.IsRepeat && system.Reply != null ? StoredTree.Load(system.Reply, default!, ServiceWork.DataOf(work), system.Name) : result;
        }
    }

    internal sealed class ReadCall<T> : ServiceCall<StoredCopy<T>>
        where T : IEcsComponent
    {
        public ReadCall(ServiceKey[] keys)
            : base(keys, new[] { new ServiceAccess(0, TypeOf<T>.Type, ServiceMode.Read) })
        {
        }

        protected override void Complete(ServiceReply<StoredCopy<T>> reply, in TksWork work)
        {
            var copy = new StoredCopy<T>(work.version);
            if (reply.Status == ReplyStatus.Done)
            {
                copy.Load(ServiceWork.DataOf(work));
            }

            (reply.Status, reply.Value) = (reply.Status == ReplyStatus.Missing ? ReplyStatus.Done : reply.Status, copy);
        }
    }

    internal sealed class WriteCall : ServiceCall<ulong>
    {
        public WriteCall(ServiceKey[] keys, ComponentType type)
            : base(keys, new[] { new ServiceAccess(0, type, ServiceMode.Create) })
        {
        }

        protected override void Complete(ServiceReply<ulong> reply, in TksWork work) => reply.Value = work.version;
    }
}

#nullable enable
using System;
using UnityEngine;

namespace Ambit
{
    /// <summary>Polls a client each frame, and shows a prefab for each entity. Not compiled against Unity.</summary>
    public sealed class AmbitView : MonoBehaviour
    {
        [Tooltip("By kind. A kind without one is not shown.")]
        public GameObject?[] prefabs = Array.Empty<GameObject?>();
        [Tooltip("The parent of all that is not an entity. It is moved when the render origin moves.")]
        public Transform? scenery;

        public event Action<ClientEvent>? Received;

        /// <summary>Set it to start, to connect again or to leave, also in a handler. The view disposes of it.</summary>
        public Client? Client { get; set; }
        public LeftHandedScene<Transform> Scene => scene ??= new PrefabScene(this);

        private PrefabScene? scene;
        private Client? polled;

        private void Update()
        {
            if (polled != Client)
                polled?.Dispose();
            polled = Client;
            if (polled is not Client client)
                return;
            client.Poll();
            while (Client == client && client.TryReadEvent(out ClientEvent next))
                Received?.Invoke(next);
            if (Client != client)
                return;
            if (client.State != ClientState.Closed)
                Scene.Draw(client);
            else
                OnDestroy();
        }

        private void OnDestroy()
        {
            polled?.Dispose();
            Client?.Dispose();
            Client = null;
        }

        private sealed class PrefabScene : LeftHandedScene<Transform>
        {
            private readonly AmbitView view;

            public PrefabScene(AmbitView view) => this.view = view;

            protected override Transform? Create(ulong id, ushort kind) =>
                kind < view.prefabs.Length && view.prefabs[kind] != null ? Instantiate(view.prefabs[kind]!, view.transform).transform : null;

            protected override void Place(Transform item, Vec3f at, Rotation turn) =>
                item.SetPositionAndRotation(new Vector3(at.X, at.Y, at.Z), new Quaternion(turn.X, turn.Y, turn.Z, turn.W));

            protected override void Remove(Transform item) => Destroy(item.gameObject);

            protected override void Shift(Vec3f offset)
            {
                if (view.scenery != null)
                    view.scenery.position += new Vector3(offset.X, offset.Y, offset.Z);
            }
        }
    }
}

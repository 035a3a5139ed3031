using UnityEngine;

namespace HoloVoice
{
    /// <summary>Casts the gaze's or a hand's ray into the scene, and reports which <see cref="VoiceTarget"/> it hits, and where.</summary>
    internal sealed class AimRaycaster
    {
        const float MaxDistanceM = 20;

        Collider lastCollider;
        VoiceTarget lastTarget; // looked up only when the collider changes

        public Aim Cast(Ray? optionalRay, LayerMask layers)
        {
            if (!(optionalRay is Ray ray)) return default;
            var aim = new Aim { RayOrigin = ray.origin.ToPosition(), RayDirection = ray.direction.ToPosition() };
            if (!Physics.Raycast(ray, out RaycastHit hit, MaxDistanceM, layers)) return aim;
            if (hit.collider != lastCollider)
            {
                lastCollider = hit.collider;
                lastTarget = hit.collider.GetComponentInParent<VoiceTarget>();
            }
            aim.Object = lastTarget != null && lastTarget.enabled ? lastTarget.Id : null;
            aim.Point = hit.point.ToPosition();
            return aim;
        }
    }
}

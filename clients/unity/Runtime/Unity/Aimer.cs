using UnityEngine;

namespace HoloVoice
{
    /// <summary>What one ray meets.</summary>
    internal sealed class Aimer
    {
        const float Reach = 20;

        Collider last;
        VoiceTarget target;

        public Aim Along(Ray? given, LayerMask layers)
        {
            if (!(given is Ray ray)) return default;
            var aim = new Aim { RayOrigin = ray.origin.ToPosition(), RayDirection = ray.direction.ToPosition() };
            if (!Physics.Raycast(ray, out RaycastHit hit, Reach, layers)) return aim;
            if (hit.collider != last) (last, target) = (hit.collider, hit.collider.GetComponentInParent<VoiceTarget>());
            (aim.Object, aim.Point) = (target != null && target.enabled ? target.Id : null, hit.point.ToPosition());
            return aim;
        }
    }
}

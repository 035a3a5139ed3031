using System.Linq;
using HoloVoice;
using UnityEngine;

/// <summary>Add it to any object, run `holovoice serve`, press Play, and say "move the cube up" or "make that red".</summary>
public sealed class VoiceCubes : MonoBehaviour
{
    void Start()
    {
        VoiceAssistant assistant = VoiceAssistant.Shared;
        assistant.Client.Listen(new Listening { ServerVocabulary = true });
        assistant.onCommand.AddListener(Obey);
        Make(PrimitiveType.Cube, "cube", 0);
        Make(PrimitiveType.Sphere, "sphere", 0.5f);
    }

    static void Make(PrimitiveType shape, string spokenName, float metresRight)
    {
        Transform head = Camera.main.transform;
        GameObject made = GameObject.CreatePrimitive(shape);
        made.transform.position = head.position + head.forward * 2 + head.right * metresRight;
        made.transform.localScale = Vector3.one * 0.25f;
        VoiceTarget target = made.AddComponent<VoiceTarget>();
        target.spokenName = spokenName;
        target.Refresh();
    }

    static void Obey(Command command)
    {
        // The built-in vocabulary has "cube" and "sphere" as fixed values too, so a slot may hold a name or an id.
        string named = command.Slots.Text("object");
        VoiceTarget target = VoiceTarget.Find(named ?? command.Target) ?? VoiceTarget.All.FirstOrDefault(each => each.spokenName == named);
        if (target == null) return;
        Transform thing = target.transform, head = Camera.main.transform;
        Renderer look = target.GetComponent<Renderer>();
        switch (command.Intent)
        {
            case "Move":
                float centimetres = command.Slots.Fields.ContainsKey("centimeters") ? (float)command.Slots.Number("centimeters") : 20;
                thing.position += centimetres / 100 * (command.Slots.Text("direction") switch
                {
                    "left" => -head.right, "right" => head.right, "up" => head.up, "down" => -head.up, "away" => head.forward, _ => -head.forward,
                });
                break;
            case "Put" when command.Pointers.LastOrDefault()?.Position("point") is Position there:
                thing.position = there.ToVector3();
                break;
            case "Rotate":
                thing.Rotate(0, (float)command.Slots.Number("degrees"), 0);
                break;
            case "Resize":
                thing.localScale *= command.Slots.Text("size") == "bigger" ? 1.35f : 1 / 1.35f;
                break;
            case "Paint" when ColorUtility.TryParseHtmlString(command.Slots.Text("color"), out Color color):
                look.material.color = color;
                break;
            case "Show":
            case "Hide":
                look.enabled = command.Intent == "Show";
                break;
        }
    }
}

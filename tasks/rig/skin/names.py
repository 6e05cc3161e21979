"""What the name of a bone or a mesh suggests, in any convention and several languages."""

import re
import unicodedata
from enum import Enum


class Word(Enum):
    """The values are patterns for the name in lower case, without accents, with a space between its words."""

    left = r"\b(l|lf|lt|[fbh]l|gauche|izq\w*|esq\w*|sinistr.|sx|links?|linke.?|лев\w*)\b|left|左|왼"
    right = r"\b(r|rt|[fbh]r|droite?|der|derech.|direit.|destr.|dx|rechts?|rechte.?|прав\w*)\b|right|右|오른"
    head = r"head|skull|kopf|\btete|cabeza|cabeca|\btesta|голов|頭|头|머리"
    neck = r"neck|\bhals\b|\bcou\b|cuello|pescoco|\bcollo\b|\bшея|(?<![手足])首|脖|颈"
    tail = r"\btail|schwanz|queue|\bcola\b|\bcauda\b|\bcoda\b|хвост|尾|しっぽ|꼬리"
    front = r"front|\bfore ?(leg|foot|paw|limb)|\bf[lr]\b|vorder|delanter|anterio|前(脚|足|腿)"
    back = r"\bback|hind|\brear|\b[bh][lr]\b|hinter|traser|posterio|後|后"
    arm = r"arm(?!at|ou?r|e\b)|\bbras\b|brazo|braco|braccio|\bрук|плеч|腕|臂|팔"
    leg = r"leg|thigh|calf|\bshin|\bbein|jambe|pierna|perna|gamba|\bног|脚|腿|足|다리"
    wing = r"\bwing|flugel|\baile|\bala\b|крыл|翼|羽"
    upper = r"\bup(per)?|thigh|femur|humerus|\bober|cuisse|muslo|\bcoxa|coscia|бедр|大腿|上腕"
    lower = (
        r"\blow|fore ?arm|elbow|calf|\bshin|knee|tibia|\bunter|avant bras|antebra|avambra|\bknie|genou"
        r"|rodilla|предплеч|голен|ひじ|ひざ|肘|膝|小腿|前腕|前臂"
    )
    hand = r"hand(?!le|slot)|wrist|palm|\bfist|\bmain\b|\bmano\b|\bmao\b|кист|手"
    foot = r"foot|hoof|\bpaw|\btoes?\b|\bfuss|\bpied|\bpie\b|стоп|足首|발"
    prop = (
        r"(sword|shield|weapon)s?\b|\b(gun|rifle|pistol|knife|dagger|axe|bow|crossbow|staff|wand|spear|quiver|prop|hat"
        r"|cape|cloak|backpack|schwert|schild|waffe|arme|epee|espada|escudo|sombrero|chapeau)s?\b|меч|щит|剣|盾|帽"
    )
    dressing = r"hair|ponytail|\b(bangs?|bun|braid|skirt|coat|scarf|ears?|antenna\w*|horn|haar|pelo)\b|髪|耳"


def words_in(name: str) -> set[Word]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name.rpartition(":")[2]).casefold()
    # Only Latin accents go: the marks on kana and on Cyrillic letters make other letters.
    plain = unicodedata.normalize(
        "NFC", re.sub("(?<=[a-z])[\u0300-\u036f]", "", unicodedata.normalize("NFD", spaced))
    )
    text = re.sub(r"[\W\d_]+", " ", plain)
    return {word for word in Word if re.search(word.value, text)}

"""Models that run in torch, and tables and folders of pictures."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ulmus as library
from tests.encoders.models import real_model, sentences, write_picture, write_vit
from ulmus._data.encoders import EncoderError, embed, find_model, running_on
from ulmus._data.encoders.files import fingerprint

pytestmark = pytest.mark.xdist_group("pretrained")  # one worker imports transformers
COLORS = ["red", "green", "blue"] * 12


@pytest.fixture
def photos(vit, tmp_path):
    """Two of each color are sorted into subfolders, and the others lie loose."""
    return [
        write_picture(tmp_path / "photos" / (color * (k < 6)) / f"{k:02}.png", color, k)
        for k, color in enumerate(COLORS)
    ]


def test_texts_get_the_vectors_of_sentence_transformers(bert):
    from sentence_transformers import SentenceTransformer

    texts = sentences(9)[0]
    ours, theirs = embed(find_model(bert), texts).vectors, SentenceTransformer(str(bert))
    for text in texts:
        np.testing.assert_allclose(
            ours[text], theirs.encode(text, normalize_embeddings=True), atol=1e-5
        )


def unit(tensor):
    return (tensor / tensor.norm()).detach().numpy()


def test_a_default_prompt_is_used_as_sentence_transformers_does(bert, tmp_path):
    from sentence_transformers import SentenceTransformer

    theirs = SentenceTransformer(str(bert), prompts={"own": "soup "}, default_prompt_name="own")
    theirs.save(str(tmp_path), create_model_card=False)
    model = find_model(tmp_path)
    old = tuple(set(model.files) - {"config_sentence_transformers.json"})
    of_format_2 = replace(
        model, files=(), prompt="", fingerprint=fingerprint(tmp_path, sorted(old))
    )
    expected = theirs.encode("rain", normalize_embeddings=True)
    assert expected @ embed(find_model(bert), ["rain"]).vectors["rain"] < 0.99
    for record in (model, of_format_2):
        np.testing.assert_allclose(embed(record, ["rain"]).vectors["rain"], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("kind", "is_of_format_2", "tokens"),
    [("vit_mae", False, slice(1)), ("ijepa", False, slice(None)), ("ijepa", True, slice(1))],
)
def test_a_vision_model_sees_all_of_a_picture(tmp_path, kind, is_of_format_2, tokens):
    import torch
    from PIL import Image
    from transformers import AutoModel

    pixels = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
    Image.fromarray(pixels).save(path := str(tmp_path / "noise.png"))
    model = find_model(write_vit(tmp_path / kind, kind))
    theirs = AutoModel.from_pretrained(model.name, **{"mask_ratio": 0.0} if "mae" in kind else {})
    states = theirs(torch.tensor(pixels / 127.5 - 1).float().permute(2, 0, 1)[None])[0][0]
    found = embed(replace(model, files=()) if is_of_format_2 else model, [path]).vectors[path]
    np.testing.assert_allclose(found, unit(states[tokens].mean(dim=0)), atol=1e-5)


def test_clip_as_transformers_5_saves_it_reads_pictures(photos, tmp_path):
    import torch
    from PIL import Image
    from transformers import (
        CLIPConfig,
        CLIPImageProcessorPil,
        CLIPModel,
        CLIPProcessor,
        CLIPTokenizer,
    )

    tiny = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    sight = tiny | {"image_size": 16, "patch_size": 8}
    theirs = CLIPModel(CLIPConfig(text_config=tiny, vision_config=sight))
    processor = CLIPImageProcessorPil(size={"shortest_edge": 16}, crop_size=16)
    for part in (theirs, CLIPProcessor(processor, CLIPTokenizer())):
        part.save_pretrained(tmp_path / "clip")
    assert not (tmp_path / "clip" / "preprocessor_config.json").exists()
    (found,) = embed(find_model(tmp_path / "clip"), [str(photos[0])]).vectors.values()
    with Image.open(photos[0]) as picture:
        pixels = torch.tensor(np.array(processor(picture)["pixel_values"]))
    np.testing.assert_allclose(found, unit(theirs.vision_model(pixels).pooler_output[0]), atol=1e-5)


def test_the_code_in_a_models_folder_is_not_run(bert, tmp_path):
    folder = shutil.copytree(bert, tmp_path / "model")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\nclass Own: ...")
    module = {"idx": 0, "name": "0", "path": "", "type": "own.Own"}
    (folder / "modules.json").write_text(json.dumps([module]))
    with pytest.raises(EncoderError, match="no code of its own"):
        embed(find_model(folder), ["rain"])
    assert not (tmp_path / "ran").exists()


def test_the_default_picture_model_gives_its_class_token(tmp_path):
    model = real_model("image")
    import torch
    from PIL import Image
    from transformers import AutoModel

    pixels = np.zeros((256, 256, 3), np.uint8)
    pixels[60:200, 90:150, 0] = 255
    Image.fromarray(pixels).save(path := str(tmp_path / "bar.png"))
    scaled = (pixels[16:240, 16:240] / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    with torch.inference_mode():
        batch = torch.tensor(scaled.transpose(2, 0, 1)[None], dtype=torch.float32)
        token = AutoModel.from_pretrained(model.folder())(batch).last_hidden_state[0, 0].numpy()
    assert embed(model, [path]).vectors[path] @ token > 0.999 * np.linalg.norm(token)


@pytest.mark.parametrize("medium", ["text", "image"])
def test_a_gpu_gives_the_same_vectors(bert, vit, photos, medium, tmp_path, monkeypatch):
    import torch

    if not torch.cuda.is_available():
        pytest.skip("needs CUDA")
    folder, values = (bert, sentences(36)[0]) if medium == "text" else (vit, list(map(str, photos)))
    on_cpu = embed(find_model(folder), values).vectors
    monkeypatch.setenv("ULMUS_CACHE", str(tmp_path))
    before = torch.cuda.memory_allocated()
    with running_on(2, "cuda"):
        on_gpu = embed(find_model(folder), values).vectors
    assert torch.cuda.memory_allocated() > before
    for value in values:
        np.testing.assert_allclose(on_gpu[value], on_cpu[value], atol=2e-3)
    monkeypatch.setenv("ULMUS_CACHE", str(tmp_path / "other"))
    model = library.ELMClassifier(encoder=folder, device="cuda").fit({"a": values}, COLORS)
    assert model.predict_proba({"a": values}).shape == (36, 3)


def test_a_folder_is_labeled_but_for_its_bad_files(ulmus, vit, photos):
    Path("photos/broken.jpg").write_bytes(b"\xff\xd8 no more")
    Path("photos/.DS_Store").touch()
    shutil.copy(Path(__file__).with_name("turned.heic"), "photos/IMG_1.HEIC")
    result = ulmus(f"label photos --encoder {vit} --report r.html --model m.ulmus")
    labels = {Path(row["file"]).name: row["label"] for row in result.rows}
    assert labels.pop("IMG_1.HEIC") in COLORS
    assert labels == {f"{k:02}.png": color for k, color in enumerate(COLORS)} | {"broken.jpg": ""}
    assert result.column("label_source").count("given") == 6
    assert 'broken.jpg" is damaged, or not a picture, so row 32 gets no prediction' in result.err
    assert Path("r.html").read_text().count('src="data:image/jpeg;base64,') >= 18

    write_picture(Path("new/x.jpg"), "blue", 99)
    assert ulmus("predict m.ulmus new").column("label_predicted") == ["blue"]
    assert "Leave out --encoder none" in ulmus("label photos --encoder none", status=2).err


def test_a_folder_of_pictures_implies_the_default_model(ulmus, vit, photos, monkeypatch):
    asked = []
    monkeypatch.setattr(
        "ulmus._data.columns.encoder_choice.default_model",
        lambda medium: asked.append(medium) or find_model(vit),
    )
    assert len(ulmus("suggest photos -n 5").rows) == 5
    assert set(asked) == {"image"}


def test_paths_count_from_the_table(ulmus, vit, photos):
    names = [str(path.relative_to(Path("photos").resolve())).replace("/", "\\") for path in photos]
    names[-2:] = ["https://example.invalid/a.jpg", "gone.png"]
    rows = [f"{name},{k % 5},{COLORS[k] * (k < 9)}" for k, name in enumerate(names)]
    Path("photos/t.csv").write_text("\n".join(["photo,size,color", *rows]))
    result = ulmus(f"label photos/t.csv -t color --encoder {vit}")
    assert result.column("color") == [*COLORS[:-2], "", ""]
    assert result.column("photo") == names
    assert "are not fetched, so row 36 gets no prediction" in result.err
    assert "use --encoder auto" in ulmus("fit photos/t.csv -t color -o m.ulmus").err


def test_in_python_a_bad_file_is_a_warning(vit, photos):
    model = library.ELMClassifier(encoder=vit).fit({"photo": photos}, COLORS)
    with pytest.warns(UserWarning, match='"gone.png" is missing'):
        assert model.predict({"photo": [photos[1], "gone.png"]})[0] == "green"
    with pytest.raises(ValueError, match="they are not there"):
        model.fit({"photo": [f"{k}.png" for k in range(36)]}, COLORS)
    with pytest.raises(ValueError, match='Pass encoder="auto"'):
        library.ELMClassifier(columns={"photo": "image"}).fit({"photo": photos}, COLORS)
    with pytest.raises(ValueError, match="reads pictures, and no column holds any"):
        model.fit(np.eye(36), COLORS)


def test_a_blank_column_of_pictures_is_named(vit):
    model = library.ELMClassifier(encoder={"photo": vit})
    with pytest.raises(ValueError, match='column "photo" is blank'):
        model.fit({"photo": [None] * 2, "x": [0.5, 1]}, [0, 1])

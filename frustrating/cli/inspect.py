"""frustrating inspect"""

from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from frustrating.adaptation import CRF_MODES, MODES
from frustrating.backends import backend_of
from frustrating.cli.flags import Json, ModelPath, Running, open_model
from frustrating.cli.terminal import print_table, write_json, write_line
from frustrating.errors import SettingError, check_choice
from frustrating.options.tagger import TaggerOptions
from frustrating.text import counted, printable

if TYPE_CHECKING:
    from frustrating.model.inspection import Feature
    from frustrating.model.model import Model
    from frustrating.model.submodel import StoredScorer


def inspect(
    model_path: ModelPath,
    text: Annotated[
        str | None, typer.Option("--text", metavar="TEXT", help="Explain how this is tagged.")
    ] = None,
    domain: Annotated[str | None, typer.Option(metavar="NAME", help="Only this domain.")] = None,
    slot: Annotated[str | None, typer.Option(metavar="NAME", help="Only this slot.")] = None,
    word: Annotated[
        str | None, typer.Option("--word", metavar="WORD", help="Only this word's own features.")
    ] = None,
    top: Annotated[int, typer.Option(metavar="N", min=1, help="Features per slot or token.")] = 5,
    json: Json = False,
    *,
    running: Running,
) -> None:
    """Show how a model was made and its strongest features, or explain one prediction."""
    from frustrating.model.decoding import SentenceError

    model = open_model(model_path, running)
    if model.about["mode"] not in CRF_MODES:
        if (text, domain, slot, word) != (None,) * 4:
            raise SettingError(
                "This model has no feature weights, so inspect shows only how it was made. "
                "Leave out --text, --domain, --slot and --word."
            )
        return _show_facts(model, json)
    try:
        if text is not None:
            return _show_explanation(model, text, domain, top, json)
        if domain is not None:
            model.route(domain)
    except SentenceError as error:
        raise error.alone() from None
    _show_model(model, domain, slot, word, top, json)


def _show_model(
    model: Model, domain: str | None, slot: str | None, word: str | None, top: int, json: bool
) -> None:
    from frustrating.model.inspection import strongest_features
    from frustrating.reports.table import Row, Table

    slots = strongest_features(model, top, model.domains if domain is None else [domain], word)
    if slot is not None:
        check_choice("slot", slot, slots)
        slots = {slot: slots[slot]}
    listed = {name: [each._asdict() for each in features] for name, features in slots.items()}
    _show_facts(model, json, slots=listed)
    if json:
        return
    rows = [
        Row(f.label, [f.attribute, _signed(f.shared), _by_domain(f)], ends_group=f is features[-1])
        for features in slots.values()
        for f in features
    ]
    notes = ["In a domain, a feature's weight is the shared one plus the domain's own."]
    header = ["Label", "Feature", "Shared", "Domains' own"]
    print_table(Table(header, rows, notes=notes, text_columns=(0, 1, 3)), spaced=True)


def _show_facts(model: Model, json: bool, **more: Any) -> None:
    if json:
        return write_json({**model.about, "domains": model.domains, **more})
    for name, value in _facts(model).items():
        write_line(f"{name:<11}{printable(value)}")


def _facts(model: Model) -> dict[str, str]:
    about, data = model.about, model.about["data"]
    outcomes = [submodel.outcome for submodel in model.submodels]
    tuned = about.get("tuned", [])
    for name in ("c2", "c2_domain") if tuned else ():
        chosen = sorted({each[name] for each in tuned} - {None})
        about = about | {name: " or ".join(map(str, chosen)) + " (tuned)" if chosen else None}
    settings = [
        name
        for name in TaggerOptions.declared()
        if name not in ("mode", "features", "tokenizer", "tune")
    ]
    lexicons = dict.fromkeys(
        name for submodel in model.submodels for name in submodel.extractor.lexicons
    )
    n_weights = sum(cast("StoredScorer", each.scorer).n_weights for each in model.submodels)
    return {
        "Mode": f"{MODES[about['mode']].title}, made by frustrating {about['version']}",
        "Data": f"{data['sentences']:,} sentences, {data['tokens']:,} tokens, hash {data['hash']}",
        "Domains": ", ".join(model.domains),
        "Guessing": "yes, when no domain is given" if model.guesser else "no",
        **({"Added": ", ".join(about["adapted"]) + " (never guessed)"} if model.n_added else {}),
        "Tags": f"{len(model.tags)}, in the {model.scheme.name} scheme",
        "Features": f"{about['features']}, with {counted(n_weights, 'weight')}",
        "Lexicons": ", ".join(
            f"{n} ({'given' if n in model.given else 'learned'})" for n in lexicons
        )
        or "none",
        "Tokenizer": ", ".join(
            sorted({submodel.extractor.normalizer.tokenizer.name for submodel in model.submodels})
        ),
        "Settings": ", ".join(
            f"{name} {about[name]}"
            for name in settings
            if about.get(name) is not None and about[name] is not False
        ),
        **({"Teacher": f"yes, on {about['teacher']}"} if "teacher" in about else {}),
        "Training": f"loss {sum(o.loss for o in outcomes):,.2f} after "
        + counted(max(o.iterations for o in outcomes), backend_of(about["mode"]).step),
    }


def _show_explanation(model: Model, text: str, domain: str | None, top: int, json: bool) -> None:
    from frustrating.corpus.column import Column
    from frustrating.features.sources import Words
    from frustrating.model.inspection import explain
    from frustrating.reports.table import Row, Table

    choice, [tokens], _ = model.read([text], [domain], always=True)
    explanations, score = explain(model, tokens, choice.names[0])
    guess, evidence = choice.guesses.get(0), []
    if guess and model.guesser:
        evidence = model.guesser.evidence(Words(Column.of([tokens], "tokens"), {}), guess.domain)
    if json:
        listed: list[dict[str, Any]] = [
            each._asdict() | {"features": [f._asdict() for f in each.features], "score": each.score}
            for each in explanations
        ]
        guessed = {"domains": dict(guess.ranking()), "evidence": dict(evidence)} if guess else None
        return write_json({"tokens": listed, "score": score, "guess": guessed})
    if guess:
        others = sum(weight for _, weight in evidence[top:])
        shown = [*evidence[:top], (counted(len(evidence[top:]), "other feature"), others)]
        likeliest = ", ".join(f"{name} {chance:.2f}" for name, chance in guess.ranking()[:3])
        header = ["Feature", f"For {guess.domain}"]
        rows = [Row(name, [_signed(weight)]) for name, weight in shown if weight]
        print_table(Table(header, rows, title=f"The domain is guessed: {likeliest}"))

    def row(name: str, features: list[Feature]) -> Row:
        shared, total = (sum(getattr(f, part) for f in features) for part in ("shared", "strength"))
        return Row("", [name, _signed(shared), _signed(total - shared), _signed(total)])

    rows = []
    for each in explanations:
        rows.append(
            Row(
                f"{each.token} {each.tag}",
                ["all of these:", "", "", _signed(each.score)],
                best=(3,),
            )
        )
        features = sorted(each.features, key=lambda feature: -abs(feature.strength))
        rows += [row(feature.attribute, [feature]) for feature in features[:top]]
        if rest := features[top:]:
            rows.append(row(counted(len(rest), "other feature"), rest))
        rows.append(Row("", ["transition", "", "", _signed(each.transition)], ends_group=True))
    total = Row("Path score", ["", "", "", _signed(score)])
    print_table(
        Table(["Token", "Feature", "Shared", "Own", "Sum"], rows, [total], text_columns=(0, 1)),
        spaced=bool(guess),
    )


def _signed(weight: float) -> str:
    return f"{weight:+.3f}" if weight else ""


def _by_domain(feature: Feature) -> str:
    ranked = sorted(feature.own.items(), key=lambda item: -item[1])
    more = f", {len(ranked) - 3} more" if len(ranked) > 3 else ""
    return ", ".join(f"{name} {weight:+.3f}" for name, weight in ranked[:3]) + more

"""What the coding screen can do to the whole study: its codebook, its sample, its model and its exports."""

from fastapi import APIRouter

from notelens.findings.reliability import agreement
from notelens.models.starter import starter_codebook
from notelens.study import exports, given_labels, labels, suggestions
from notelens.study.disputes import coded_twice
from notelens.study.study import Study
from notelens.web import messages


def routes(study: Study) -> APIRouter:
    router, store = APIRouter(), study.store

    @router.post("/add-label")
    def add_label(asked: messages.NewLabel) -> dict:
        return {"key": labels.add(store, asked.code, asked.shortcut)}

    @router.post("/edit-label")
    def edit_label(asked: messages.EditLabel) -> dict:
        labels.edit(store, asked.key, asked.before, asked.code, asked.shortcut)
        return {}

    @router.post("/label-uses")
    def label_uses(asked: messages.OldLabel) -> dict:
        return {"sentences": labels.uses(store).get(asked.key, 0)}

    @router.post("/remove-label")
    def remove_label(asked: messages.RemoveLabel) -> dict:
        labels.remove(store, asked.key, asked.confirmed)
        return {}

    @router.post("/merge-label")
    def merge_label(asked: messages.MergeLabel) -> dict:
        labels.merge(store, asked.key, asked.into)
        return {}

    @router.post("/starter-labels")
    def starter_labels() -> dict:
        codebook = starter_codebook()
        given_labels.adopt(store, codebook, revive=[code.label for code in codebook])
        return {}

    @router.post("/draw-sample")
    def draw(asked: messages.SampleSize) -> dict:
        study.draw_sample(asked.size)
        return {}

    @router.post("/take-back-sample")
    def take_back() -> dict:
        study.take_back_sample()
        return {}

    @router.post("/agreement")
    def agree() -> dict:
        return (
            agreement(study.corpus(), seed=study.preferences.seed)
            if len(coded_twice(study.documents.read))
            else {}
        )

    @router.post("/retrain")
    def retrain() -> dict:
        study.learner.want("lesson")
        return {}

    @router.post("/outlook")
    def outlook() -> dict:
        return suggestions.outlook(study.learner)

    @router.post("/export")
    def export(asked: messages.Export) -> dict:
        return {"path": str(exports.export(study, asked.suffix, asked.only_coded))}

    return router

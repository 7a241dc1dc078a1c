"""scikit-learn's conventions for an estimator, met without importing it."""

import inspect
from typing import Any, Self

from lexmill.core.errors import InputError


class Estimator:
    """For a class that stores each argument of `__init__`, untouched, under its own name."""

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {name: p.default for name, p in inspect.signature(cls).parameters.items()}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The options, by name. `deep` is ignored."""
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self, **params: Any) -> Self:
        """Change options, as in `set_params(min_df=2)`; they take effect at the next `fit`."""
        if unknown := params.keys() - self._defaults().keys():
            raise InputError(
                f"{type(self).__name__} has no option {min(unknown)!r}; "
                f"choose from {', '.join(self._defaults())}"
            )
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=[]),
            input_tags=InputTags(one_d_array=True, two_d_array=False, string=True, allow_nan=True),
        )

    def __repr__(self) -> str:
        shown = ((name, repr(value)) for name, value in self.get_params().items())
        defaults = self._defaults()
        changed = [
            f"{name}={text if len(text) <= 60 else text[:57] + '...'}"
            for name, text in shown
            if text != repr(defaults[name])
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

"""Converts exceptions to JSON error responses."""

import reprlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from kinsense.app.web.security import REQUEST_TOO_LARGE_MESSAGE
from kinsense.core import InputError, KinsenseError, StoreError, UnknownWordError

_STATUS_CODES = (
    (UnknownWordError, 404),
    (InputError, 400),
    (StoreError, 409),
    (KinsenseError, 503),
)
_MAX_REPORTED_ERRORS = 5
_MAX_FIELD_NAME_LENGTH = 80
# By pydantic's error type. The placeholders are the keys of its context, and `value`.
_PROBLEM_TEMPLATES = {
    "missing": "is required",
    "extra_forbidden": "is not a field of this request",
    "string_too_short": "must not be empty",
    "string_too_long": "must have at most {max_length} characters",
    "string_unicode": "must be valid Unicode text",
    "greater_than_equal": "must be at least {ge:.10g}; got {value}",
    "less_than_equal": "must be at most {le:.10g}; got {value}",
    "literal_error": "must be {expected}; got {value}",
    "value_error": "{error}; got {value}",
    **{
        error_type: f"must be {type_name}; got {{value}}"
        for type_name, error_types in {
            "a whole number": ("int_type", "int_parsing", "int_parsing_size", "int_from_float"),
            "a finite number": ("float_type", "float_parsing", "finite_number"),
            "true or false": ("bool_type", "bool_parsing"),
            "a string": ("string_type",),
            "a list": ("list_type", "tuple_type"),
            "an object": ("dict_type",),
        }.items()
        for error_type in error_types
    },
}


@dataclass(frozen=True)
class FieldError:
    """`problem` completes a sentence whose subject is the field `name`."""

    name: str
    problem: str


@dataclass(frozen=True)
class ErrorResponse:
    """`detail` gives the error and its remedy.

    `suggestions` is filled for an unknown word, and `fields` for invalid values.
    """

    detail: str
    suggestions: list[str] = field(default_factory=list)
    fields: list[FieldError] = field(default_factory=list)


def describe_error(description: str) -> dict[str, Any]:
    """Return the OpenAPI description of an error status."""
    return {"model": ErrorResponse, "description": description}


async def handle_error(_: Request, error: Exception) -> Response:
    """Return the response for any exception that a route raises."""
    status_code = 500
    body = ErrorResponse("Internal error. The server's terminal has the traceback.")
    if isinstance(error, KinsenseError):
        status_code = next(
            code for error_type, code in _STATUS_CODES if isinstance(error, error_type)
        )
        body = ErrorResponse(str(error), getattr(error, "suggestions", []))
    elif isinstance(error, RequestValidationError):
        status_code, body = 422, _describe_validation_error(error)
    elif isinstance(error, HTTPException):
        status_code = error.status_code
        body = ErrorResponse(REQUEST_TOO_LARGE_MESSAGE if status_code == 413 else error.detail)
    return JSONResponse(asdict(body), status_code)


def _describe_validation_error(error: RequestValidationError) -> ErrorResponse:
    failures = error.errors()[:_MAX_REPORTED_ERRORS]
    if any(len(item["loc"]) == 1 or item["type"] == "json_invalid" for item in failures):
        return ErrorResponse("Send a JSON object, with the header Content-Type: application/json.")
    fields = list(dict.fromkeys(map(_describe_field, failures)))
    return ErrorResponse(" ".join(f"{item.name} {item.problem}." for item in fields), fields=fields)


def _describe_field(failure: Mapping[str, Any]) -> FieldError:
    name = str(failure["loc"][1])[:_MAX_FIELD_NAME_LENGTH].encode(errors="replace").decode()
    template = _PROBLEM_TEMPLATES.get(failure["type"], "has the invalid value {value}")
    value = reprlib.repr(failure.get("input"))
    return FieldError(name, template.format(value=value, **failure.get("ctx", {})))

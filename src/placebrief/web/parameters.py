"""The parameters that pages and the API share."""

from typing import Annotated

from fastapi import Query

MAX_NUMBER = 2**31 - 1

Search = Annotated[str, Query(max_length=200, description="Part of a name, with a city or a postal code.")]
Place = Annotated[str, Query(description="A place's id or whole name.")]
# Only described here. The check is left to the answerer, whose message says what to do.
Question = Annotated[str, Query(json_schema_extra={"minLength": 1, "maxLength": 300, "pattern": "[^ ]"})]
Facet = Annotated[str, Query(max_length=200, description="Empty for any.")]
Labels = Annotated[str, Query(max_length=20, description="The labels' language. By default the place's own.")]
Page = Annotated[int, Query(ge=1, le=1_000_000, description="Pages are numbered from 1.")]
Size = Annotated[int, Query(ge=1, le=100, description="How many a page holds.")]
Top = Annotated[int, Query(ge=1, le=100, description="The most pros and cons to give.")]

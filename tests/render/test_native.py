import pytest
from wgpu.backends.wgpu_native import ffi

import sightcull.render.native  # noqa: F401 (importing it hastens the parser)


@pytest.mark.parametrize(
    "text",
    [
        "WGPUColor *",
        "struct WGPUColor *",
        "WGPUBindGroupEntry[]",
        "uint32_t []",
        "void(WGPUMapAsyncStatus, WGPUStringView, void *, void *)",
    ],
)
def test_the_quick_type_parser_is_in_use_and_agrees_with_cffi(text):
    parser = ffi._parser
    assert "parse_type" in vars(parser)
    assert parser.parse_type(text) == type(parser).parse_type(parser, text)

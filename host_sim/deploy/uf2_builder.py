"""Builds one UF2 file that contains MicroPython and a payload."""

from pathlib import Path

from host_sim.common.errors import UserError
from host_sim.common.reporter import Reporter
from host_sim.hardware.pico_models import PICO, PicoModel
from host_sim.payload import program_files, validation
from host_sim.payload.builder import Payload
from host_sim.toolchain import binary_info, image_cache, uf2


def build_uf2(
    payload: Payload, model: PicoModel | None, image_path: Path | None, reporter: Reporter
) -> tuple[bytes, str]:
    """Return (UF2 data, board name). `image_path` overrides the pinned image of `model`."""
    if not image_path:
        validation.validate_for_uf2(payload, model or PICO, reporter)
    elif pinned_model := image_cache.find_pinned_model(image_path):
        validation.validate_for_uf2(payload, pinned_model, reporter)
    else:  # a custom image can have modules that the pinned images lack
        validation.validate_payload(
            payload, uf2.read_image(image_path).chip, validation.ALL_BUILTIN_MODULES, reporter
        )
    # Imported after validation, because the import fails if littlefs is not installed.
    from host_sim.toolchain.littlefs_image import LittleFSError, bundle_files

    image_path = image_path or image_cache.fetch_pinned_image(model or PICO, reporter)
    image = uf2.read_image(image_path)
    validation.validate_native_code(payload, image.chip, binary_info.get_version(image))
    board_name = binary_info.get_board_name(image)
    try:
        data = bundle_files(image_path, payload.files)
    except LittleFSError:
        file_list = (
            program_files.format_file_list(payload.program_files) if payload.program_files else ""
        )
        raise UserError(f"The files do not fit on the {board_name}. {file_list}") from None
    if model and board_name != model.name:
        raise UserError(
            f"{image_path} is for the {board_name}, not the {model.name}. "
            "Omit --model or --micropython."
        )
    return data, board_name

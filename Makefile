# Every target installs what it needs into .venv. BOARD=, MODEL=, PORT= and PROGRAM= pass through.

PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
PYTEST := $(BIN)/python -m pytest -n auto --dist worksteal

# In a directory that iCloud syncs, Python skips the .pth file by which .venv finds our code.
PATH_SEPARATOR := $(if $(filter Windows_NT,$(OS)),;,:)
export PYTHONPATH := $(CURDIR)$(PATH_SEPARATOR)$(CURDIR)/firmware$(if $(value PYTHONPATH),$(PATH_SEPARATOR)$(value PYTHONPATH))

# Other programs use these names too, as in PORT=3000 for a web server.
# So a value from the environment counts only if it looks like one of ours.
BOARD_IS_VALID := $(filter $(basename $(notdir $(wildcard boards/*.toml))) %.toml,$(value BOARD))$(realpath $(value BOARD))
MODEL_IS_VALID := $(filter pico%,$(value MODEL))
PORT_IS_VALID := $(filter auto COM% com% id:% port:%,$(value PORT))$(findstring /,$(value PORT))$(findstring \,$(value PORT))$(realpath $(value PORT))
PROGRAM_IS_VALID := $(filter %.py,$(value PROGRAM))$(realpath $(value PROGRAM)/main.py)
get_setting = $(if $(filter command,$(origin $1))$($1_IS_VALID),$(value $1))

# Through the environment, so that the shell never takes a value for code.
export LED_LIFE_BOARD := $(call get_setting,BOARD)
export LED_LIFE_MODEL := $(call get_setting,MODEL)
export LED_LIFE_PORT := $(call get_setting,PORT)
export LED_LIFE_PROGRAM := $(call get_setting,PROGRAM)
unexport BOARD MODEL PORT PROGRAM
report_ignored = $(info Ignoring $1 from the environment: it is not an LED Life $2.)
format_option = $(if $(LED_LIFE_$1),$3 "$$LED_LIFE_$1",$(if $(value $1),$(report_ignored)))
BOARD_ARGS = $(call format_option,BOARD,board,--board)
MODEL_ARGS = $(call format_option,MODEL,model,--model)
PORT_ARGS = $(call format_option,PORT,port,--port)
PROGRAM_ARGS = $(call format_option,PROGRAM,program,--)

.PHONY: recreate help sim flash watch uf2 check calibrate test test-firmware test-slow test-pico test-windows lint bench pictures lists

help: ## list these targets
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1 /p' Makefile | while read -r name text; do printf 'make %-14s %s\n' "$$name" "$$text"; done

sim: $(VENV)/installed ## play in the terminal (BOARD=strip, PROGRAM=)
	@$(BIN)/led-life sim $(BOARD_ARGS) $(PROGRAM_ARGS)

flash: $(VENV)/installed ## put the game on a Pico, new or not (BOARD=, MODEL=, PORT=, PROGRAM=)
	@$(BIN)/led-life flash $(BOARD_ARGS) $(MODEL_ARGS) $(PORT_ARGS) $(PROGRAM_ARGS)

watch: $(VENV)/installed ## flash, show what the Pico prints, and flash again on each save
	@$(BIN)/led-life flash --watch $(BOARD_ARGS) $(MODEL_ARGS) $(PORT_ARGS) $(PROGRAM_ARGS)

uf2: $(VENV)/installed ## make led-life.uf2, to drag onto a Pico (BOARD=, MODEL=, PROGRAM=)
	@$(BIN)/led-life uf2 $(BOARD_ARGS) $(MODEL_ARGS) $(PROGRAM_ARGS)

check: $(VENV)/installed ## find the wrong wire, if the display or a button does nothing (BOARD=, PORT=)
	@$(BIN)/led-life check $(BOARD_ARGS) $(PORT_ARGS)

calibrate: $(VENV)/installed ## find the settings for a mirrored or jumbled display (BOARD=, PORT=)
	@$(BIN)/led-life calibrate $(BOARD_ARGS) $(PORT_ARGS)

test: $(VENV)/installed-test ## run the quick tests
	$(PYTEST) -m "not slow"

test-firmware: $(VENV)/installed-test ## run only the firmware's quick tests, in a few seconds
	$(PYTEST) -m "not slow" tests/game

test-slow: $(VENV)/installed-test ## run the tests that make test leaves out, but for the emulator's
	$(PYTEST) -m slow

test-pico: $(VENV)/installed-dev $(if $(shell command -v npm),$(VENV)/installed-npm) ## download MicroPython and run the tests on emulated Picos
	$(PYTEST) tests/emulator --require emulator

test-windows: $(VENV)/installed ## follow the README and run the quick tests with Windows' Python, under Wine
	@$(BIN)/python scripts/run_wine_tests.py

lint: $(VENV)/installed-dev $(VENV)/installed-stubs $(VENV)/installed-npm ## ruff, mypy --strict and tsc
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/mypy --strict --config-file stubs/mypy.ini
	$(VENV)/node_modules/.bin/tsc --checkJs -p host_sim/export/page

bench: $(VENV)/installed-dev ## measure the figures in docs/performance.md
	@$(BIN)/python -m bench

pictures: $(VENV)/installed ## make the README's pictures again
	$(BIN)/led-life wiring --svg docs/wiring.svg
	$(BIN)/led-life run loop-48 --board pico -g 47 --gif docs/life.gif

lists: $(VENV)/installed-test ## regenerate patterns.py and the lists of the firmware's files
	$(BIN)/python scripts/generate_firmware_files.py

# The environment is recreated if it is incomplete, if installing into it failed, or if PYTHON
# names another Python than its own. Otherwise it is kept, with whatever the user has added to it.
PRINT_IDENTITY := -c 'import sys; print(sys.base_prefix, sys.version)'
RECREATE := $(if $(realpath $(BIN)/python $(BIN)/python.exe),$(wildcard $(VENV)/unfinished),yes)
ifneq ($(origin PYTHON),file)
ifneq ($(shell $(PYTHON) $(PRINT_IDENTITY) 2>&1 || true),$(shell $(BIN)/python $(PRINT_IDENTITY) 2>&1 || true))
RECREATE := yes
endif
endif

$(VENV)/installed: pyproject.toml $(if $(RECREATE),recreate)
	@echo "Installing into $(VENV). This happens once."
	@touch $(VENV)/unfinished
	@$(BIN)/python -m pip --version >/dev/null 2>&1 || $(BIN)/python -m ensurepip >/dev/null
	@$(PIP) --editable .
	@$(PIP) littlefs-python >/dev/null 2>&1 || true # pyproject.toml says why it may fail
	@mv $(VENV)/unfinished $@ && touch $@

recreate:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 14) or sys.exit(f"LED Life needs Python 3.14 or later, not {sys.version.split()[0]}. Name one, as in: make sim PYTHON=python3.14")'
	@$(PYTHON) -m venv $(if $(wildcard $(VENV)/pyvenv.cfg),--clear) $(VENV) || { touch $(VENV)/unfinished; exit 1; }

$(VENV)/installed-test: $(VENV)/installed
	@echo "Installing the test tools. This happens once."
	@$(PIP) --editable '.[test]'
	@touch $@

$(VENV)/installed-dev: $(VENV)/installed
	@echo "Installing the development tools. This happens once."
	@$(PIP) --editable '.[emulator,test]' --group dev
	@touch $@

$(VENV)/installed-npm: $(VENV)/installed
	@npm install --silent --prefix $(VENV) --no-save --no-package-lock --ignore-scripts rp2350js@2.0.1 typescript@7.1.2
	@touch $@

$(VENV)/installed-stubs: $(VENV)/installed
	@$(PIP) --upgrade --target $(VENV)/micropython-stubs micropython-rp2-rpi-pico-stubs==1.29.0.post1 micropython-stdlib-stubs==1.29.0.post2
	@touch $@

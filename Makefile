PYTHON ?= python3
WORKERS ?= 2
BIN := .venv/bin
INTERFACES := $(shell find ros2_ws/src/ivnav_msgs -type f)

# With a ROS distribution sourced, its rclpy and colcon take the place of the wheels.
ifdef ROS_DISTRO
VENV_FLAGS := --system-site-packages
EXTRAS := cpu
BUILD_INTERFACES := colcon build --base-paths ros2_ws/src
RUN := . install/setup.sh && $(BIN)
else
EXTRAS := cpu,ros
BUILD_INTERFACES := $(BIN)/ivnav build-interfaces
RUN := $(BIN)
endif

.PHONY: demo setup lint test test-video retrain-duet retrain-hamt
.PHONY: retrain-seeree retrain-ablations retrain-rmm retrain-performer
.NOTPARALLEL:

demo: .venv/.interfaces
	@$(RUN)/ivnav demo

setup: .venv/.development .venv/.interfaces

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests start hundreds of processes, which must not each compile the source anew.
test: export PYTHONDONTWRITEBYTECODE =
test: export OMP_NUM_THREADS = 1
test: lint .venv/gpu-runtime
	$(RUN)/python -m pytest --numprocesses $(WORKERS) --dist loadfile

test-video: .venv-video/.installed
	.venv-video/bin/python -m pytest tests/video

# Rebuilding a shipped model. These read the data folder from IVNAV_DATA.
retrain-seeree retrain-rmm: retrain-%: setup
	$(BIN)/ivnav train $*
	$(BIN)/ivnav export $* --out models/$*

ablation = $(BIN)/ivnav train seeree --steps 400 --checkpoints runs/$(1) $(2) && \
	$(BIN)/ivnav export seeree --small --checkpoints runs/$(1) --out models/seeree/ablations/$(1)

retrain-ablations: setup
	$(call ablation,cos)
	$(call ablation,no-cos,--no-cos)
	$(call ablation,parsed,--parse-by-step)

retrain-performer: setup
	$(BIN)/torchrun --standalone --nproc-per-node 2 -m ivnav_ros train performer
	$(BIN)/ivnav export performer --out models/performer
	$(BIN)/ivnav train gates --navigator performer --gate best --episodes 300 --steps 200

retrain-duet retrain-hamt: retrain-%: setup
	$(BIN)/ivnav train $*
	$(BIN)/ivnav export $* --out models/$*
	$(BIN)/ivnav train gates --navigator $*

$(BIN)/pip:
	@command -v $(PYTHON) >/dev/null || \
		{ echo "$(PYTHON) is missing. Install with: sudo apt-get install python3-venv"; exit 1; }
	@$(PYTHON) -c "import ensurepip" 2>/dev/null || \
		{ echo "Python's venv is missing. Install with: sudo apt-get install python3-venv"; exit 1; }
	$(PYTHON) -m venv $(VENV_FLAGS) .venv

.venv/.runtime: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[$(EXTRAS)]"
	@touch $@

.venv/.development: .venv/.runtime
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[$(EXTRAS),sim,r2h,train,dev]"
	@touch $@

.venv/.interfaces: $(INTERFACES) | .venv/.runtime
	$(BUILD_INTERFACES)
	@touch $@

# Kept apart, since it would overwrite onnxruntime. A test shows that it refuses without a GPU.
.venv/gpu-runtime: | .venv/.runtime
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --target $@ onnxruntime-gpu

.venv-video/.installed: pyproject.toml
	$(PYTHON) -m venv .venv-video
	.venv-video/bin/pip install --quiet --disable-pip-version-check --no-compile \
		--editable ".[cpu,sim,video]" hypothesis pytest
	@touch $@

# shellcheck shell=bash
# The programs. For each NAME, with underscores for hyphens:
#   prepare_NAME   installs it;
#   run_NAME       runs it in the current folder, each Vulkan process through `vulkan`;
#   results_NAME   reads that output, and prints a line for each result that must not change.
# They expect $root, $work, `install_packages` and `vulkan` from scripts/real-programs.
: "${root:?}" "${work:?}"

readonly conda_root=${WHITTLE_REAL_PROGRAMS:-$root/build/real-programs}
readonly zink=(LIBGL_ALWAYS_SOFTWARE=1 MESA_LOADER_DRIVER_OVERRIDE=zink)

install_conda() {
  [[ -d $conda_root/$1/bin ]] || micromamba create -q -y -p "$conda_root/$1" -c conda-forge "$2"
}

start_display() {
  [[ ${display_pid:-} ]] && return
  install_packages xvfb
  mkfifo "$work/display"
  # A server that resets when its last client leaves may turn the next one away.
  Xvfb -noreset -displayfd 3 -nolisten tcp -screen 0 1024x768x24 3>"$work/display" &>"$work/xvfb.log" &
  display_pid=$!
  trap 'kill "$display_pid"' EXIT
  read -r DISPLAY <"$work/display"
  export DISPLAY=:$DISPLAY
}

# transcode FFMPEG FORMAT FILTERS [OUTPUT OPTION...]
transcode() {
  vulkan "$1" -nostdin -v error -init_hw_device vulkan=vk:0 -filter_hw_device vk \
    -f lavfi -i testsrc2=s=320x240:r=5:d=0.6 -vf "format=$2,hwupload${3:+,$3}" "${@:4}" -f md5 -
}
filter() { transcode "$1" yuv420p "$2,hwdownload,format=yuv420p"; }
run_libplacebo() {
  filter "$1" libplacebo=w=640:h=480:upscaler=ewa_lanczos:deband=1:format=yuv420p
  filter "$1" libplacebo=w=200:h=150:color_primaries=bt2020:color_trc=smpte2084:saturation=1.2:format=yuv420p
}

prepare_ffmpeg() { install_packages ffmpeg; }
run_ffmpeg() { run_libplacebo /usr/bin/ffmpeg; }
results_ffmpeg() { grep -o 'MD5=.*'; }

prepare_ffmpeg9() { install_conda ffmpeg 'ffmpeg=9.*=gpl*'; }
run_ffmpeg9() {
  local ffmpeg=$conda_root/ffmpeg/bin/ffmpeg
  run_libplacebo "$ffmpeg"
  filter "$ffmpeg" gblur_vulkan
  filter "$ffmpeg" nlmeans_vulkan=r=3:p=3
  filter "$ffmpeg" avgblur_vulkan,transpose_vulkan,scale_vulkan=w=160:h=120,bwdif_vulkan
  transcode "$ffmpeg" yuv444p '' -c:v ffv1_vulkan
}
results_ffmpeg9() { results_ffmpeg; }

prepare_ggml() {
  # This release's "cpu" build has the Vulkan back end too.
  install_conda ggml 'llama.cpp=9222=cpu*'
  local prefix=$conda_root/ggml
  cc -O1 -Wall -Wextra "$root/scripts/real-programs.d/ggml_operations.c" -o "$work/ggml-operations" -I"$prefix/include" \
    -L"$prefix/lib" -Wl,-rpath,"$prefix/lib",--allow-shlib-undefined -lggml-base -lggml-cpu -lggml-vulkan
}
run_ggml() { vulkan GGML_VK_VISIBLE_DEVICES=0 "$work/ggml-operations"; }
results_ggml() { grep ' close$'; }

# Debian 12's GTK has no Vulkan renderer.
prepare_gtk() {
  install_conda gtk 'gtk4=4.22'
  start_display
}
run_gtk() {
  vulkan GTK_A11Y=none GDK_BACKEND=x11 "$conda_root/gtk/bin/gtk4-rendernode-tool" render --renderer=vulkan \
    "$root/scripts/real-programs.d/gtk_scene.node" scene.png
  md5sum scene.png
}
results_gtk() { results_vkcube; }

prepare_glmark2() {
  install_packages glmark2-x11 libgl1-mesa-dri
  start_display
}
run_glmark2() { vulkan "${zink[@]}" glmark2 --validate --off-screen; }
results_glmark2() { grep 'Validation: Success'; }

# Animated programs are captured once, without Whittle, so that every run draws the same frames.
capture() {
  install_packages gfxreconstruct
  start_display
  local log=$work/$1.capture.log
  VK_ICD_FILENAMES=$(system_lavapipe) VK_INSTANCE_LAYERS=VK_LAYER_LUNARG_gfxreconstruct DISABLE_WHITTLE=1 \
    GFXRECON_CAPTURE_FILE=$work/$1.gfxr GFXRECON_CAPTURE_FILE_TIMESTAMP=false GFXRECON_CAPTURE_FRAMES=1-10 \
    timeout --foreground 120 stdbuf -oL "$1" &>"$log" &
  local pid=$!
  while kill -0 "$pid" && ! grep -qs 'Finished recording' "$log"; do sleep 0.1; done
  kill "$pid"
}
replay() {
  vulkan gfxrecon-replay -m rebind --screenshots 1,10 "$work/$1"*.gfxr
  md5sum screenshot_*.bmp
}

prepare_vkcube() {
  install_packages vulkan-tools
  capture vkcube
}
run_vkcube() { replay vkcube; }
results_vkcube() { grep -E '^[0-9a-f]{32} '; }

prepare_vkd3d_gears() {
  install_packages vkd3d-demos
  capture vkd3d-gears
}
run_vkd3d_gears() { replay vkd3d-gears; }
results_vkd3d_gears() { results_vkcube; }

# The execution tests of GLSL and its main extensions, with one in seven of the generated ones.
prepare_piglit() {
  install_packages piglit libegl1 libgl1-mesa-dri
  piglit=$(dirname "$(dirname "$(dpkg -L piglit | grep '/bin/shader_runner$')")")
  local suites='glsl-[0-9.]+|arb_(arrays_of_arrays|compute_shader|enhanced_layouts|gpu_shader(5|_fp64|_int64)'
  suites+='|shader_(storage_buffer_object|bit_encoding)|shading_language_packing|tessellation_shader)'
  # These are either thousands of near copies, or so large that lavapipe takes many seconds over each.
  local slow='/(vs_in|conversion)/|(tessellation_shader|1.50)/execution/variable-indexing/|max-in|large-(local|group)'
  # These pass or fail by chance on lavapipe 22.3.
  local racy='ssbo-atomicCompSwap-int'
  execution_tests() {
    find "$piglit/$1/spec" -name '*.shader_test' | grep -E "/spec/($suites)/execution/" |
      grep -viE 'fuzz|crash|security' | grep -vE "$slow|$racy" | sort
  }
  {
    execution_tests tests
    execution_tests generated_tests | sed -n '1~7p'
  } >"$work/piglit.list"
}
# One process runs many tests. If it dies, another takes over; a test that kills a fresh one too is passed over.
run_piglit() {
  local tests next=0 finished
  mapfile -t tests <"$work/piglit.list"
  while ((next < ${#tests[@]})); do
    vulkan "${zink[@]}" PIGLIT_PLATFORM=surfaceless_egl "$piglit/bin/shader_runner" "${tests[@]:next:100}" \
      -auto -fbo -report-subtests &>batch.log
    cat batch.log
    finished=0
    while read -r result; do
      echo "RESULT ${tests[next + finished++]#"$piglit/"} $result"
    done < <(grep -aoP 'PIGLIT: \{"subtest": .* : "\K\w+' batch.log)
    ((next += finished > 0 ? finished : 1))
  done
}
results_piglit() { grep -a '^RESULT .* pass$'; }

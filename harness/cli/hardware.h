#ifndef SW_CLI_HARDWARE_H
#define SW_CLI_HARDWARE_H

/* Choosing a device from --backend, --device, --toolkit, --jit and --require-gpu. */

#include "cli/toolkit_option.h"
#include "device/device.h"
#include "model/model.h"

#define SW_OPTION_BACKEND                                                            \
    {                                                                                \
        "backend", "auto|cuda|hip|cpu", "auto takes a GPU if there is one (default)" \
    }
#define SW_OPTION_JIT                                                            \
    {                                                                            \
        "jit", NULL, "hand PTX to the driver's own compiler, with its cache off" \
    }

typedef struct {
    sw_device *device;
    json_t *description;   /* an entry of "devices" */
    unsigned device_count; /* of its back end; set if the device was found, even if it cannot be used */
} sw_hardware;

/* One device, with the compiler that it needs. SW_ERR_UNSUPPORTED, with the cause, if either is missing. */
sw_status sw_hardware_open(sw_backend backend, unsigned index, bool jit, sw_hardware *out, sw_diag *diag);

/* The device that the options name, or the first under `--device all`. Says on standard error why `auto` took
 * the cpu back end. Under --require-gpu, the lack of a GPU is SW_ERR_SYSTEM. */
sw_status sw_hardware_choose(const sw_args *args, sw_hardware *out, sw_diag *diag);
void sw_hardware_close(sw_hardware *hardware); /* takes { 0 } */

/* The model that --model names, or else the one that the back end is judged by. */
sw_status sw_hardware_model(const sw_args *args, sw_backend backend, const sw_model **out, sw_diag *diag);

/* The value of --seed, or a new seed. */
sw_status sw_args_seed(const sw_args *args, uint64_t *out, sw_diag *diag);

#endif

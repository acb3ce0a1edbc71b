#ifndef SW_VET_UNITS_H
#define SW_VET_UNITS_H

/* The parts of the machine. A function that takes only a thread runs the step that the thread is at. */

#include "vet/machine/sim.h"

/* ---- scheduler.c */

/* Run the launch until it ends or is stopped. */
void sw_schedule_run(sw_sim *sim);
void sw_thread_wake(sw_sim *sim, sw_sim_thread *thread);

/* The running thread stops, in that state. */
void sw_thread_suspend(sw_sim *sim, sw_sim_thread *thread, sw_thread_state state);

/* It has read `value` at `key`, and changed nothing. One that keeps doing so is parked. */
void sw_thread_polled(sw_sim *sim, sw_sim_thread *thread, uint64_t key, uint64_t value);

/* The bytes from `key` have changed; `thread` is NULL if a copy did that. */
void sw_memory_changed(sw_sim *sim, sw_sim_thread *thread, uint64_t key, uint32_t size);
bool sw_schedule_delays_copies(sw_sim *sim);

/* ---- interpreter.c */

/* Until it is suspended, its turn ends, or it has run about that many steps; with 1, exactly one. */
void sw_thread_run(sw_sim *sim, sw_sim_thread *thread, uint32_t steps);

/* ---- blocks.c */

void sw_cluster_start(sw_sim *sim, uint32_t number);
void sw_cluster_free(sw_sim *sim, sw_sim_cluster *cluster);
void sw_thread_exit(sw_sim *sim, sw_sim_thread *thread);
uint64_t sw_special_value(sw_sim *sim, sw_sim_thread *thread, const sw_decoded_step *step);

/* ---- calls.c */

/* Give the thread a frame for the routine, and go to its start. */
bool sw_thread_enter(sw_sim *sim, sw_sim_thread *thread, const sw_routine_code *routine);
void sw_thread_free_frames(sw_sim *sim, sw_sim_thread *thread);
void sw_run_control(sw_sim *sim, sw_sim_thread *thread);

/* ---- runtime.c */

uint64_t sw_call_built_in(sw_sim *sim, sw_sim_thread *thread, sw_built_in_function function,
                          const uint64_t arguments[3]);
bool sw_heap_holds(const sw_sim *sim, uint32_t offset, uint32_t size);

/* ---- addressing.c */

/* Find `size` bytes, at a multiple of `alignment`. If the thread may not use them, that is reported. */
bool sw_locate_bytes(sw_sim *sim, sw_sim_thread *thread, sw_window window, uint64_t address, uint32_t size,
                     uint32_t alignment, bool writes, sw_memory_ref *out);
void sw_run_address(sw_sim *sim, sw_sim_thread *thread);

/* ---- accesses.c */

void sw_run_memory(sw_sim *sim, sw_sim_thread *thread);

/* A weak access by the thread itself. */
void sw_load_weak(sw_sim *sim, sw_sim_thread *thread, sw_memory_ref site, void *out, uint32_t size);
void sw_store_weak(sw_sim *sim, sw_sim_thread *thread, sw_memory_ref site, const void *bytes, uint32_t size);

/* ---- warps.c */

void sw_run_warp(sw_sim *sim, sw_sim_thread *thread);

/* Wait for the lanes of `mask`. The step is then done for all of them at once. */
void sw_warp_meet(sw_sim *sim, sw_sim_thread *thread, uint32_t mask);
void sw_warp_lane_exited(sw_sim *sim, sw_sim_thread *thread);
void sw_warp_converge(sw_sim_thread *thread);

/* ---- barriers.c */

void sw_run_block_barrier(sw_sim *sim, sw_sim_thread *thread);
void sw_run_cluster_barrier(sw_sim *sim, sw_sim_thread *thread);
void sw_barriers_thread_exited(sw_sim *sim, sw_sim_thread *thread);

/* ---- mbarriers.c */

void sw_run_mbarrier(sw_sim *sim, sw_sim_thread *thread);

/* Do `op` with `count` on the mbarrier when the accesses of the ticket are complete. `source` is the block
 * whose shared memory they read, or NULL. */
void sw_mbarrier_signal(sw_sim *sim, sw_sim_thread *thread, sw_memory_ref site, sw_op op, uint32_t count,
                        uint32_t ticket, sw_sim_block *source);

/* Complete one of the copies that are in flight. False if there is none. */
bool sw_mbarriers_deliver(sw_sim *sim);
void sw_mbarriers_block_ended(sw_sim *sim, sw_sim_block *block);
const sw_sim_mbarrier *sw_mbarrier_at(const sw_sim_block *block, uint32_t offset);

/* ---- tickets.c */

/* These give 0, which is a ticket that never completes, if memory runs out. */
uint32_t sw_ticket_make(sw_sim *sim, const sw_sim_thread *thread);
uint32_t sw_ticket_of_open_group(sw_sim *sim, sw_sim_thread *thread, sw_group_kind kind);

/* All but the newest `pending` groups are known to `agent` from now on. */
void sw_groups_await(sw_sim *sim, sw_async_groups *groups, uint32_t pending, uint32_t agent, bool only_reads);
void sw_run_groups(sw_sim *sim, sw_sim_thread *thread);

/* ---- copies.c */

void sw_run_copy(sw_sim *sim, sw_sim_thread *thread);

/* The accesses of a copy, which the thread's step describes. With no `from`, it writes zeros. */
void sw_copy_read(sw_sim *sim, sw_sim_thread *thread, sw_memory_ref site, uint32_t size, uint32_t ticket);
void sw_copy_write(sw_sim *sim, sw_sim_thread *thread, sw_memory_ref site, const uint8_t *from, uint32_t size,
                   sw_data_type type, uint32_t ticket);

/* The blocks of the step's multicast mask, operand `operand`, or else the one that `address` is in. */
uint32_t sw_copy_ranks(const sw_sim *sim, const sw_sim_thread *thread, unsigned operand, uint64_t address);

static inline uint64_t sw_address_in_rank(uint64_t address, uint32_t rank)
{
    return (address & ((1U << SW_RANK_SHIFT) - 1)) | rank << SW_RANK_SHIFT;
}

/* ---- tensor_copies.c */

void sw_run_tensor_copy(sw_sim *sim, sw_sim_thread *thread);
void sw_run_map_edit(sw_sim *sim, sw_sim_thread *thread);
void sw_map_publish(sw_sim *sim, sw_sim_thread *thread);

/* ---- matrices.c */

void sw_run_matrix(sw_sim *sim, sw_sim_thread *thread);

/* The step of the lanes of `mask`, which have met. */
void sw_matrix_move(sw_sim *sim, sw_sim_thread *lanes, uint32_t mask);

/* ---- hangs.c */

/* Report what each thread waits for, and stop. */
void sw_hang_report(sw_sim *sim);

/* Watch the threads' loops, by running them with sw_probe_run. sw_probe_end says whether they can never end.
 */
void sw_probe_start(sw_sim *sim);
void sw_probe_run(sw_sim *sim, sw_sim_thread *thread, uint32_t steps);
bool sw_probe_end(sw_sim *sim, bool wants_verdict);
void sw_probe_forget(sw_sim *sim, sw_sim_block *block);

#endif

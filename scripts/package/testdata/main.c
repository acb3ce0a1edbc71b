#include <scopewise/sync.h>

int main(void)
{
    sw_binary_semaphore semaphore = SW_BINARY_SEMAPHORE_INIT(0);
    sw_binary_semaphore_release(&semaphore, SW_SYSTEM);
    bool first = sw_binary_semaphore_try_acquire(&semaphore, SW_SYSTEM);
    return first && !sw_binary_semaphore_try_acquire(&semaphore, SW_SYSTEM) ? 0 : 1;
}

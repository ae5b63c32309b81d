/* Names the case in hand, on standard error, when it ends the process or takes very long. */
#ifndef PB_WATCHDOG_H
#define PB_WATCHDOG_H

/* Until it is stopped, a fatal signal or a call of exit within a case ends with PB_EXIT_FAILED. */
void pb_watchdog_start(int patience_ms);
void pb_watchdog_stop(void);

/* The label is copied. NULL: no case is in hand. */
void pb_watchdog_follow(const char *label);

#endif

"""Chores: ``python -m bookext``, and then one of these.

html [FOLDER], pdf, handouts, cases, six-steps, four-tasks, sync [PAGES],
compress NOTEBOOKS, results NOTEBOOKS
"""

import sys
from pathlib import Path

match sys.argv[1:]:
    case ["html", *folder]:
        from bookext import editions

        editions.main(*map(Path, folder))
    case ["pdf"]:
        from bookext import pdf  # needs the development tools

        pdf.main()
    case ["handouts"]:
        from bookext import handouts

        handouts.main()
    case ["sync", *accepted]:
        from bookext import translation

        translation.main(accepted)
    case ["compress", *notebooks] if notebooks:
        from bookext import pictures

        pictures.main(notebooks)
    case ["results", *notebooks] if notebooks:
        from bookext import experiments

        experiments.main(notebooks)
    case ["cases"]:
        from bookext import cases

        cases.main()
    case ["six-steps"]:
        from bookext import cover

        cover.SIX_STEPS.write_bytes(cover.six_steps())
    case ["four-tasks"]:
        from bookext import cover

        cover.FOUR_TASKS.write_bytes(cover.four_tasks())
    case _:
        sys.exit(__doc__)

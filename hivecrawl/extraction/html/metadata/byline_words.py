"""The words of bylines and dates, in lower case, in the common languages."""

from hivecrawl.extraction.html.tags import names

# A row a month. Slavic and Finnish names are in the case that a date gives them.
_MONTHS = (
    "january jan januar jänner janvier janv enero ene gennaio gen janeiro januari stycznia ledna"
    " января янв січня ocak tammikuuta ianuarie",
    "february feb februar février févr fév febrero febbraio fevereiro fev februari lutego února"
    " февраля фев лютого şubat helmikuuta februarie",
    "march mar märz mär mars marzo março maart mrt marts maret marca března марта мар березня mart"
    " maaliskuuta martie",
    "april apr avril avr abril abr aprile kwietnia dubna апреля апр квітня nisan huhtikuuta"
    " aprilie",
    "may mai mayo maggio mag maio mei maj maja května мая травня mayıs toukokuuta",
    "june jun juni juin junio giugno giu junho czerwca června июня червня haziran kesäkuuta iunie",
    "july jul juli juillet juil julio luglio lug julho lipca července июля липня temmuz heinäkuuta"
    " iulie",
    "august aug août agosto augustus augusti agustus sierpnia srpna августа авг серпня ağustos"
    " elokuuta",
    "september sep sept septembre septiembre settembre set setembro września září сентября сен"
    " вересня eylül syyskuuta septembrie",
    "october oct oktober okt octobre octubre ottobre ott outubro października října октября окт"
    " жовтня ekim lokakuuta octombrie",
    "november nov novembre noviembre novembro listopada listopadu ноября ноя листопада kasım"
    " marraskuuta noiembrie",
    "december dec dezember dez décembre déc diciembre dic dicembre dezembro desember grudnia"
    " prosince декабря дек грудня aralık joulukuuta decembrie",
)
MONTHS = {name: number for number, row in enumerate(_MONTHS, 1) for name in row.split()}

BY = names(
    "by author authors von autor autorin par auteur autrice por autora di autore door av af przez"
    " автор yazar oleh 作者 著者 記者 记者 작성자"
)
PUBLISHED = names(
    "posted published written created submitted publication veröffentlicht geschrieben verfasst"
    " erstellt publié posté écrit rédigé publicado publicada escrito postado pubblicato scritto"
    " geplaatst gepubliceerd geschreven publicerad publisert udgivet opublikowano publikováno"
    " опубликовано опубліковано yayınlanma diterbitkan 发布时间 发布于 发表于 发布日期"
    " 投稿日 公開日 작성일 입력"
)
MODIFIED = names(
    "updated update modified edited revised aktualisiert geändert bearbeitet änderung jour modifié"
    " modification actualizado actualizada actualización modificado modificación editó atualizado"
    " atualização aggiornato aggiornamento modifica modificata bijgewerkt gewijzigd uppdaterad"
    " oppdatert opdateret aktualizacja обновлено изменение оновлено güncelleme diperbarui 更新"
    " 更新日 更新时间 更新于 最后更新 最終更新 最終更新日 수정"
)
TAGS = names(
    "tags tag tagged category categories filed topics schlagwörter kategorie kategorien étiquettes"
    " catégorie catégories etiquetas categoría categorías categoria categorie tagi метки теги"
    " рубрика 标签 分类 タグ カテゴリー 태그"
)
AND = names("and und et y e en och og и")
# What else a byline may hold without saying anything.
FILLERS = AND | names(
    "on in at under with the last first originally date this page entry post article was story"
    " words text am pm um uhr zuletzt unter datum le à dans mis mise dernière el a las"
    " última fecha em às il alle ultimo data op om laatst den kl в"
    " utc gmt est edt cst cdt pst pdt pt cet cest bst ist"
    " monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun"
    " min mins minute minutes read reading time"
)
# Lower-case words within people's names.
PARTICLES = names("de del della der den di da das do dos du la le van von ten ter bin al el of the")
NOBODY = names("author authors by unknown anonymous null none undefined default about name user")
